/* Keeps the program's arguments and home directories out of the output that people pass on. */
#pragma once

#include "api/options.h"

/* The patterns of filters and budgets, as the user wrote them. */
typedef struct whole_patterns whole_patterns;

/* Of --redact and --no-redact, only the last one that was given stays in force. */
void settle_redaction_flags(hpa_options *options);

/* Writes "~" for each home directory in the options' patterns, so that they fit a redacted profile.
 * Returns the patterns as they were, or NULL if there are none. */
const whole_patterns *redact_patterns(hpa_pool *pool, hpa_options *options);

/* Redacts a profile. Fails if the options' patterns then select something else than `whole` did
 * before, because a result must not depend on the format that it is written in. */
void redact_under_patterns(hpa_pool *pool, hpa_profile *profile, const hpa_options *options,
                           const whole_patterns *whole);
