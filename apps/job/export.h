/* The steps of every command that writes a profile. */
#pragma once

#include "job/job.h"

/* Settles the format: by --to, or else the output's name, or else `otherwise`, which may be NULL.
 * It also makes the checks that need no input, so that they do not wait for a long read. */
void prepare_export(const job *self, const char *otherwise, bool folds_allocators);

/* An input with every frame and name, except as the options ask. It is freed with `pool`. */
const hpa_profile *read_selected(job *self, hpa_pool *pool, const char *path);

/* Writes the job's output, then remarks on what the format could not hold. */
void export_profile(const job *self, const hpa_profile *profile);
