/*
 * The uncertainty of sampled figures. A profiler that samples every R bytes on average records a
 * block of s bytes with the chance p = 1 - exp(-s / R), and the block then stands for 1 / p blocks.
 * Blocks are sampled independently, so variances add: over stacks, and over two processes.
 * A variance follows from the period and the sizes, so whatever keeps those keeps it too.
 */
#pragma once

#include "model/column.h"

#define HPA_TCMALLOC "tcmalloc" /* as a profile's profiler */

/* The mean bytes between two samples of a column. 0 if it is not sampled. Where the file names
 * none, the profiler's default. */
uint64_t hpa_sampling_period(const hpa_profile *profile, hpa_metric metric);

/* How many blocks of this size one sample stands for. */
double hpa_sample_weight(double size, double period);

/* The variance of `value`, which a record has in a metric (or had in a snapshot: give
 * HPA_END_BYTES). 0 for an exact metric. With HPA_NONE for a record, that of small blocks, which is
 * the largest. A value of 0 has no variance, although a site of a few periods can go unsampled. */
double hpa_sampling_variance(const hpa_profile *profile, hpa_stack_id record, hpa_metric metric,
                             uint64_t value);

/* Half the width of the 95% confidence interval: what is shown after "±". */
double hpa_margin(double variance);
