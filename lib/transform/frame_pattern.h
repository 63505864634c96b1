/* The frames that a user's pattern names. */
#pragma once

#include "transform/traits.h"

/* The code of the warning about a pattern that matches nothing. */
#define HPA_UNMATCHED_PATTERN "unmatched-pattern"

typedef struct {
    const char *text;
    const char *option; /* as messages spell it */
    bool is_wildcard;   /* matches a whole name; otherwise it is a regular expression */

    /* For a regular expression: what it is tried on besides, or instead of, the short name. */
    bool sees_full_names, sees_files, sees_modules;
} hpa_frame_pattern;

/* A flag for each frame of the profile, or NULL if the pattern matches none. A pattern that finds
 * nothing is then taken literally, as a name copied from the screen. */
bool *hpa_frames_matching(hpa_pool *pool, hpa_traits *traits, const hpa_profile *profile,
                          hpa_frame_pattern pattern);

/* Whether a regular expression selects frames of the profile through the name of their library, as
 * "libpack" does for /usr/lib/libpack.so.1. A frame whose module is unknown may then match too. */
bool hpa_pattern_names_library(hpa_pool *pool, const hpa_profile *profile, const char *pattern);

/* "the nearest are load and load_all", for a pattern that matches nothing. NULL if none is near. */
const char *hpa_nearest_names(hpa_pool *pool, hpa_traits *traits, const char *pattern);
