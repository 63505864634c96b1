/* What changed between the runs of two builds, or between two moments of one run. */
#pragma once

#include "analysis/diff.h"
#include "api/entries.h"

struct hpa_diff_result {
    hpa_pool *pool;
    hpa_measures measures[HPA_SIDES]; /* one for each run */
    hpa_diff diff;
    HPA_VEC(hpa_diff_entry) entries; /* the whole, then one for each of the diff's `order` */
};

/* The second choice counts only for another snapshot or moment. */
hpa_diff_result *hpa_list_changes(hpa_pool *pool, const hpa_selections runs[HPA_SIDES],
                                  const hpa_measure_choice choices[HPA_SIDES]);
