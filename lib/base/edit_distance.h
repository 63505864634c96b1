/* How close a mistyped word is to a name, for messages that suggest what was meant. */
#pragma once

#include "base/text.h"

enum { HPA_LONGEST_COMPARED = 64 };

/* The fewest edits that turn `wanted` into a substring of `name` (Sellers' algorithm). Swapping two
 * neighbours is one edit. Letter case is ignored, and so is the rest of a longer `wanted` than
 * HPA_LONGEST_COMPARED. */
size_t hpa_edits_to_find(hpa_text wanted, const char *name);
