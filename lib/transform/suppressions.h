/* Leaks to set aside, named as LeakSanitizer and heaptrack name them. */
#pragma once

#include "transform/traits.h"

/* Adds the patterns of a file of "leak:PATTERN" lines. */
void hpa_load_suppressions(hpa_pool *pool, const char *path, hpa_strings *patterns);

/* For each frame of the profile, whether a pattern is found in its function, file or module. In a
 * pattern, `*` is any text, and `^` and `$` tie it to the start and the end. The patterns that the
 * program embedded in the profile always apply too. */
bool *hpa_suppressed_frames(hpa_pool *pool, const hpa_profile *profile, hpa_traits *traits,
                            const hpa_strings *patterns);
