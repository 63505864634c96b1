/* What changed between the runs of two builds, or between two moments of one run. */
#pragma once

#include "api/diff_totals.h"
#include "measure/entry_parts.h"

struct hpa_diff;
struct hpa_matchings;

/* A public entry, and where a view finds its frames. */
typedef struct {
    hpa_diff_stack entry;
    int side; /* the one that has the row; the new one if both do */
    const hpa_row *row;
} hpa_compared_stack;
typedef HPA_VEC(hpa_compared_stack) hpa_compared_stacks;

struct hpa_diff_result {
    hpa_pool *pool;
    const struct hpa_diff *diff;
    const hpa_measure *measures[HPA_SIDES]; /* of each side's median run */
    hpa_measure unit;                       /* formats a value of any entry */
    uint32_t function_ids;                  /* every entry's id is below this */
    const uint32_t *id_of_symbol[HPA_SIDES];
    hpa_functions functions[HPA_SIDES];
    HPA_VEC(hpa_diff_entry) entries;
    /* Only hpa_compare_measures sets this. It also has the functions that hold nothing. */
    const hpa_diff_entry **by_id;
    hpa_compared_totals totals;
    hpa_compared_stacks stacks;
    HPA_VEC(hpa_owner_entry) owners;
    /* For hpa_more_pressing_change. `matchings` is NULL if the user chose what to compare. */
    hpa_selections runs[HPA_SIDES];
    struct hpa_matchings *matchings;
};

/* Comparisons that share this match the functions of a pair of selections only once. */
struct hpa_matchings *hpa_matchings_new(hpa_pool *pool);

/* The whole result. The second choice counts only for another snapshot or moment. */
hpa_diff_result *hpa_list_changes(hpa_pool *pool, const hpa_selections runs[HPA_SIDES],
                                  const hpa_measure_choice choices[HPA_SIDES],
                                  struct hpa_matchings *matchings);

/* The changed stacks, told apart only by their site and this many callers. */
hpa_compared_stacks hpa_list_short_stacks(const hpa_diff_result *result, size_t callers);

/* How much a reviewer should care: 0 for no change, under 1 for a fall or a trifle, and over 1 for
 * a rise that needs a look. */
double hpa_diff_concern(const hpa_diff_result *result);

/* If the default metric shows no rise that needs a look, and another one does: the functions that
 * changed in that one. Otherwise NULL. */
const hpa_diff_result *hpa_more_pressing_change(const hpa_diff_result *result);

/* The site that rose most, with its cause; NULL if none rose by more than noise. */
const hpa_diff_entry *hpa_largest_rise_entry(const hpa_diff_result *result);

/* A result that lists only functions. Only the main change has a cause so far. */
hpa_diff_result *hpa_list_changed_functions(hpa_pool *pool, const struct hpa_diff *diff);

/* The same for two measures, in the pool of the newer. */
const hpa_diff_result *hpa_compare_measures(const hpa_measure *old, const hpa_measure *newer,
                                            struct hpa_matchings *matchings);

/* The entry of one side's symbol, in a result of hpa_compare_measures. */
static inline const hpa_diff_entry *hpa_entry_of_symbol(const hpa_diff_result *diff, int side,
                                                        hpa_symbol_id symbol)
{
    return diff->by_id[diff->id_of_symbol[side][symbol]];
}

/* HPA_NONE if that side lacks the function. */
static inline hpa_symbol_id hpa_symbol_of_entry(const hpa_diff_entry *entry, int side)
{
    const hpa_function *function = side == HPA_OLD ? entry->old_function : entry->new_function;
    return function ? function->id : HPA_NONE;
}

/* The largest change that means nothing, for any part of the diff with these two values. */
double hpa_insignificant_change(const hpa_diff_result *result, double old, double newer);

/* Gives a cause to the entries at these indexes, in one pass over the stacks. */
void hpa_explain_entries(const hpa_diff_result *result, const hpa_ids *indexes);
void hpa_explain_largest_entries(const hpa_diff_result *result);

/* 1 if a site grows steadily within the new run and did not within the old one, -1 for the reverse,
 * and 0 otherwise. It reads both timelines, so it is for the few sites that are shown. */
int hpa_steady_growth_change(const hpa_diff_result *result, const hpa_diff_entry *entry);
