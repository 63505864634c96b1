/* Several dumps of one process, read as one input with a timeline. */
#pragma once

#include "job/job.h"

/* The job's one input, or its several as a series. */
hpa_input read_timeline(job *self);

/* Whether the job's inputs are a series of one process's dumps that carry their own order.
 * `first` is the profile of the first. If so, it reads the others and fills `input`. */
bool read_if_series(job *self, const hpa_profile *first, hpa_input *input);

/* Fills `run` but for its selection, and says nothing of warnings. Returns false if the first file
 * is no dump, and fails if a later one does not go with it. */
bool join_if_dumps(job *self, const hpa_strings *paths, hpa_input *run);
