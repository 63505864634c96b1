/* A dump is taken while the program runs, so what is live in it is in use, and not a leak.
 * The same holds for a span or a recording that ends before the program does. */
#pragma once

#include "model/profile.h"

static inline bool hpa_is_dump(const hpa_profile *profile)
{
    return profile->coverage.is_dump || profile->coverage.ends_before_exit;
}

/* Gives the live columns their titles. */
void hpa_word_as_in_use(hpa_profile *profile);

/* Sets the fact, and the titles. */
void hpa_mark_dump(hpa_profile *profile);

/* What end-bytes is called within a sentence: "in use" or "unfreed". */
const char *hpa_live_word(const hpa_profile *profile);
