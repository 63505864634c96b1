#include "model/in_use.h"

#include "model/column.h"

void hpa_word_as_in_use(hpa_profile *profile)
{
    hpa_word_column(profile, HPA_END_BYTES, "In use", "in use");
    hpa_word_column(profile, HPA_END_BLOCKS, "Blocks in use", "in use");
}

void hpa_mark_dump(hpa_profile *profile)
{
    profile->coverage.is_dump = true;
    hpa_word_as_in_use(profile);
}

const char *hpa_live_word(const hpa_profile *profile)
{
    return hpa_is_dump(profile) ? "in use" : "unfreed";
}
