/* The input of a command that follows memory over time: one run, or a series of dumps. */
#pragma once

#include "job/job.h"

/* The job's one input, or its several as a series. */
hpa_input read_timeline(job *self);

/* Whether the job's inputs are a series of one process's dumps that carry their own order.
 * `first` is the profile of the first. If so, it reads the others and fills `input`. */
bool read_if_series(job *self, const hpa_profile *first, hpa_input *input);
