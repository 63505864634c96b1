/* Runs a profile through the views and writers. For the fuzzers, and for the unit tests that
 * cut files short, nest them deeply or take memory away. */
#pragma once

#include "model/profile.h"

/* How many views and writers there are. */
size_t exercise_count(void);
const char *exercise_name(size_t which); /* a view's, or that of a format that is written */

/* `variant` picks the options and the output format; 0 is every default. A view or writer that
 * declines the profile is no failure, except that every profile has a summary, blame, tree, graph,
 * diff, report and flame graph by default. Aborts if a result breaks an invariant. */
void exercise(hpa_pool *pool, const hpa_profile *profile, size_t which, uint64_t variant);

/* Narrows the profile to the part of its run that `variant` picks; 0 is all of it. Fails with
 * HPA_UNSUPPORTED if it has no such part. */
void exercise_span(hpa_pool *pool, hpa_profile *profile, uint64_t variant);
