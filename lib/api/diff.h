/* What changed between the runs of two builds, or between two moments of one run. */
#pragma once

#include "api/diff_totals.h"

struct hpa_diff;
struct hpa_matchings;

/* A public entry, and where a view finds its frames. */
typedef struct {
    hpa_diff_stack entry;
    int side; /* the one that has the row; the new one if both do */
    const hpa_row *row;
} hpa_compared_stack;

struct hpa_diff_result {
    hpa_pool *pool;
    const struct hpa_diff *diff;
    const hpa_measure *measures[HPA_SIDES]; /* of each side's median run */
    hpa_measure unit;                       /* formats a value of any entry */
    uint32_t function_ids;                  /* every entry's id is below this */
    HPA_VEC(hpa_diff_entry) entries;
    hpa_compared_totals totals;
    HPA_VEC(hpa_compared_stack) stacks;
};

/* The whole result. The second choice counts only for another snapshot or moment. `matchings` may
 * be NULL. */
hpa_diff_result *hpa_list_changes(hpa_pool *pool, const hpa_selections runs[HPA_SIDES],
                                  const hpa_measure_choice choices[HPA_SIDES],
                                  struct hpa_matchings *matchings);

/* A result that lists only functions. Only the main change has a cause so far. */
hpa_diff_result *hpa_list_changed_functions(hpa_pool *pool, const struct hpa_diff *diff);

/* Gives a cause to the entries at these indexes, in one pass over the stacks. */
void hpa_explain_entries(const hpa_diff_result *result, const hpa_ids *indexes);
void hpa_explain_largest_entries(const hpa_diff_result *result);

/* 1 if a site grows steadily within the new run and did not within the old one, -1 for the reverse,
 * and 0 otherwise. It reads both timelines, so it is for the few sites that are shown. */
int hpa_steady_growth_change(const hpa_diff_result *result, const hpa_diff_entry *entry);
