/* Keeps the program's arguments and home directories out of the output that people pass on. */
#pragma once

#include "job/job.h"

/* Decides whether the job redacts its inputs, once its options and its format are known. Of
 * --redact and --no-redact, the last one counts. With neither, a job redacts if it writes anything
 * but text, JSON, CSV or a copy of a profile. A job that records a program decides for itself. */
void settle_privacy(job *self, bool records_program);

/* Redacts a profile of a job that has `whole_patterns`. Fails if one of the patterns would then
 * select something else, because a result must not depend on the format that it is written in. */
void redact_under_patterns(const job *self, hpa_pool *pool, hpa_profile *profile);
