/*
 * What is particular to a format or to its profiler, so that no other code has to test their names.
 * Each reader states its traits in its row (readers/reader.h). A profile from an hpz file has those
 * of the format that it was made from, and a sum of different formats has none.
 */
#pragma once

#include "base/text.h"

/* Throughout, 0 and NULL mean that there is nothing particular to say. */
typedef struct {
    const char *run_with;              /* the profiler's name in the `with` option of `run` */
    const char *deeper_stacks_advice;  /* how to record more callers */
    const char *more_snapshots_advice; /* how to record more detailed snapshots */
    const char *uncounted;             /* a sentence on memory that the profiler leaves out */
    uint64_t usual_sampling_period;    /* in bytes, for a file that does not state its own */
    bool starts_in_interceptor;        /* the innermost frame is the profiler's own malloc */
    bool loads_libstdcxx;              /* the profiler loads libstdc++ into any program */
    bool has_xtree_tables;             /* a file may hold one metric in each snapshot */
} hpa_format_traits;
