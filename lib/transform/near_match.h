/* Frames that a pattern may mean, although the profiler wrote too little of them for it to match.
 */
#pragma once

#include "transform/selection.h"

/* Sets `may_match`, which has a flag for each frame of the profile, for such frames. */
void hpa_find_near_matches(const hpa_selection *selection, const char *pattern, bool *may_match);
