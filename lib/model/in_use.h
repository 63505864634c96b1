/* A dump is taken while the program runs, so what is live in it is in use, and not a leak.
 * The same holds for a span that ends before the program does. */
#pragma once

#include "model/profile.h"

static inline bool hpa_is_dump(const hpa_profile *profile)
{
    return profile->coverage.is_dump || profile->coverage.ends_before_exit;
}

/* Sets the fact, and gives the live columns their titles. */
void hpa_mark_dump(hpa_profile *profile);

/* What end-bytes is called within a sentence: "in use" or "unfreed". */
const char *hpa_live_word(const hpa_profile *profile);
