/* Commands with several inputs decide once which wrappers to fold, so that a fold never looks like
 * a change, and warn only of a pattern that matches in none of them. Such a command includes every
 * input before it selects any. */
#pragma once

#include "job/job.h"

typedef struct comparison comparison;

/* From here on, every selection of the job folds the wrappers of all that is included. */
comparison *start_comparison(job *work);

void include_profile(comparison *self, const hpa_profile *profile);

/* For a command that holds one input at a time: a first reading, in silence. A file that cannot be
 * read is passed over, and a pipe is kept for read_included. */
void include_file(comparison *self, const char *path);

/* The same for a caller that wants to see the profile, which is freed with `scratch` unless it
 * came from a pipe. NULL if the file cannot be read. */
const hpa_profile *include_and_read(comparison *self, hpa_pool *scratch, const char *path);

/* Starts one, and includes each of the job's inputs as a file. */
comparison *compare_all_inputs(job *work);

/* As read_silently. */
const hpa_profile *read_included(const comparison *self, hpa_pool *pool, const char *path);

/* As select_input. */
hpa_input select_included(comparison *self, hpa_pool *pool, const char *path,
                          const hpa_profile *profile);

/* Reads, tells the warnings and selects. */
hpa_input read_included_input(comparison *self, hpa_pool *pool, const char *path);

/* Once all inputs are selected: warns of the patterns that matched in none. */
void finish_comparison(const comparison *self);

/* All of the above for two files, into the job's own pool. */
void read_pair(job *work, const char *old_path, const char *new_path, hpa_input *old,
               hpa_input *newer);
