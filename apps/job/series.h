/* Several dumps of one process, read as one input with a timeline. */
#pragma once

#include "job/job.h"

/* Reads one dump of a series, since a span is of the series and not of each dump. */
const hpa_profile *read_without_span(const job *self, hpa_pool *pool, const char *path);

/* The job's one input, or its several as a series. */
hpa_input read_timeline(job *self);

/* The same for a command that shows one instant, whose reader might expect the sum of the files. */
hpa_input read_profile_or_series(job *self);

/* Whether the job's inputs are a series of one process's dumps that carry their own order.
 * `first` is the profile of the first. If so, it reads the others and fills `input`. */
bool read_if_series(job *self, const hpa_profile *first, hpa_input *input);

/* The same even for dumps that carry no order, which then go by their names. */
bool try_as_series(job *self, const hpa_profile *first, hpa_input *input);

/* Gives an input that was made of several files their pattern as its path, such as
 * "jeprof.7.*.heap". The commands that we suggest use the pattern too, unless it matches other
 * files as well. */
void name_by_pattern(const job *self, const hpa_strings *paths, hpa_input *input);
