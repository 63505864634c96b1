/* What the baseline had in the places that a report shows. */
#pragma once

#include "api/tree.h"
#include "report/analyses.h"

/* In the metric's own unit, not in a measure's steps. `old` is NaN where it cannot be told. */
typedef struct {
    double old, newer;
} hpa_change;

static inline double hpa_real_value(const hpa_measure *measure, uint64_t value)
{
    return (double)value * measure->scale;
}

/* Of what a function allocates itself, of its total, and of the whole profile. */
hpa_change hpa_own_change(const hpa_diff_entry *entry);
hpa_change hpa_total_change(const hpa_diff_entry *entry);
hpa_change hpa_whole_change(const hpa_diff_result *diff);

/* The diff's function for a symbol. NULL without a diff, or if other symbols share that function.
 */
const hpa_diff_entry *hpa_changed_symbol(const hpa_breakdown *breakdown, hpa_symbol_id symbol);

/* Whether it is more than the profilers' own imprecision. */
bool hpa_is_real_change(const hpa_diff_result *diff, hpa_change change);

/* "+504.2 KiB", toned by its direction. Absent if the change is unknown. */
hpa_cell hpa_difference_cell(const hpa_diff_result *diff, hpa_change change);

/* The same, but also absent for no change. */
hpa_cell hpa_notable_difference(const hpa_diff_result *diff, hpa_change change);

/* What the baseline's stacks add up to at each frame of a tree of the new profile. */
typedef struct {
    size_t *first; /* by node, into `values` */
    double *values;
} hpa_old_tree;

hpa_old_tree hpa_old_tree_of(hpa_pool *pool, const hpa_tree_result *tree,
                             const hpa_breakdown *breakdown);

/* The change in the stacks that reach a node's frame. A node without frames has index 0. */
hpa_change hpa_change_at(const hpa_old_tree *old, const hpa_tree_result *tree,
                         const hpa_tree_entry *node, uint32_t index);

/* A copy with a column for the change in what the function of each row allocates itself.
 * `breakdown` may be NULL. */
const hpa_table *hpa_with_site_changes(const hpa_table *table, const hpa_breakdown *breakdown,
                                       const char *title);
