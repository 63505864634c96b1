/* POSIX extended regular expressions. */
#pragma once

#include "base/text.h"

typedef struct hpa_patterns hpa_patterns;

/* `option` names the expressions in the message about a bad one. NULL if there are none. */
const hpa_patterns *hpa_patterns_new(hpa_pool *pool, const char *const *expressions, size_t count,
                                     const char *option);

/* An expression that matches `name` and whatever contains it. */
const char *hpa_escaped_pattern(hpa_pool *pool, const char *name);

/* Whether `text` is `name` as a screen clips it, with "…" for each part that is left out. */
bool hpa_is_clipped_name(hpa_text text, const char *name);

/* Whether any of them matches part of `string`. False if either is NULL. */
bool hpa_patterns_match(const hpa_patterns *patterns, const char *string);
