/* The keys of a DHAT file, for its reader and its writer. */
#pragma once

#include "model/profile.h"

typedef struct {
    const char *key;
    const char *old_key; /* in file version 1, where it differs */
    int target;
} hpa_dhat_key;

static const hpa_dhat_key HPA_DHAT_METRICS[] = {
    {"tb", NULL, HPA_TOTAL_BYTES},  {"tbk", NULL, HPA_TOTAL_BLOCKS}, {"tl", "tli", HPA_LIFETIME},
    {"mb", NULL, HPA_MAX_BYTES},    {"mbk", NULL, HPA_MAX_BLOCKS},   {"gb", NULL, HPA_PEAK_BYTES},
    {"gbk", NULL, HPA_PEAK_BLOCKS}, {"eb", "fb", HPA_END_BYTES},     {"ebk", "fbk", HPA_END_BLOCKS},
    {"rb", NULL, HPA_READ_BYTES},   {"wb", NULL, HPA_WRITE_BYTES},
};

/* The metrics that every file has, and those that "bklt" and "bkacc" promise. */
#define HPA_DHAT_TOTALS (HPA_BIT(HPA_TOTAL_BYTES) | HPA_BIT(HPA_TOTAL_BLOCKS))
#define HPA_DHAT_LIFETIMES                                                                         \
    (HPA_BIT(HPA_LIFETIME) | HPA_BIT(HPA_MAX_BYTES) | HPA_BIT(HPA_MAX_BLOCKS)                      \
     | HPA_BIT(HPA_PEAK_BYTES) | HPA_BIT(HPA_PEAK_BLOCKS) | HPA_BIT(HPA_END_BYTES)                 \
     | HPA_BIT(HPA_END_BLOCKS))
#define HPA_DHAT_ACCESSES (HPA_BIT(HPA_READ_BYTES) | HPA_BIT(HPA_WRITE_BYTES))

/* Our own key, which the viewer ignores: the metrics and facts that a converted file has only
 * because the format demands them, separated by ", ". */
#define HPA_DHAT_PLACEHOLDERS "hpanalyzePlaceholders"

enum { HPA_DHAT_SHORT_LIFETIME = 500 };
