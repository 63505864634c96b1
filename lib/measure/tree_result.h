/* A tree's public entries, and the stacks behind each of them. analysis/tree.h builds it. */
#pragma once

#include "measure/measure.h"
#include "measure/tree_filter.h"
#include "transform/symbols.h"

typedef struct {
    bool top_down;    /* from main inward */
    double threshold; /* in percent; 0 keeps all */
    size_t top;       /* children kept of each node; 0 keeps all */
    hpa_tree_filter only;
    const bool *rows;     /* by row of the selection: those that the tree holds; NULL for all */
    bool with_metrics;    /* sum every metric, not just the measure; implied by `only` */
    uint32_t most_levels; /* nodes at this level are not split; 0 is no limit */
    struct hpa_outer_symbols *outer_symbols; /* speeds up a top-down tree; may be NULL */
} hpa_tree_options;

struct hpa_tree_result {
    hpa_pool *pool;
    const hpa_measure *measure;
    hpa_tree_options options;
    /* An entry's `metrics` are indexed by hpa_metric and lack maxima. They are NULL unless the
     * options ask for them. */
    HPA_VEC(hpa_tree_entry) entries;
    /* The selection's rows, ordered so that those of an entry are together. A remainder has none.
     */
    uint32_t *rows;
    bool is_empty; /* a filter or `options.rows` left nothing to show */
};

/* Top-down, a cut stack starts with "(callers unknown)", unless it ends in the profiler's
 * threshold, which already says why. */
static inline bool hpa_starts_at_unknown_callers(const hpa_selection *selection, const hpa_row *row)
{
    return row->is_cut
           && selection->frames.items[row->frames[row->depth - 1]].kind != HPA_FRAME_THRESHOLD;
}

/* A stack's frame at `index` in a top-down tree. HPA_NONE past its end. */
static inline hpa_frame_id hpa_frame_from_outermost(const hpa_selection *selection,
                                                    const hpa_row *row, uint32_t index)
{
    bool is_rootless = hpa_starts_at_unknown_callers(selection, row);
    if (is_rootless && !index)
        return hpa_pseudo_frame(selection, HPA_SYMBOL_CALLERS_UNKNOWN);
    uint32_t length = row->depth + is_rootless;
    return index < length ? row->frames[length - 1 - index] : HPA_NONE;
}

/* A stack's frame at `index`, in the tree's direction. HPA_NONE past its end. */
static inline hpa_frame_id hpa_frame_in_row(const hpa_tree_result *tree, const hpa_row *row,
                                            uint32_t index)
{
    if (tree->options.top_down)
        return hpa_frame_from_outermost(tree->measure->selection, row, index);
    return index < row->depth ? row->frames[index] : HPA_NONE;
}

/* A node's frame at `index`, in the first of its stacks. */
static inline hpa_frame_id hpa_node_frame(const hpa_tree_result *tree, const hpa_tree_entry *node,
                                          uint32_t index)
{
    return hpa_frame_in_row(tree,
                            &tree->measure->selection->rows.items[tree->rows[node->first_row]],
                            node->first_frame + index);
}

/* The record of a leaf that has just one, and so a known maximum. Otherwise HPA_NONE. */
hpa_stack_id hpa_node_record(const hpa_tree_result *tree, const hpa_tree_entry *node);

/* As hpa_sum_accesses gives them. */
hpa_numbers hpa_node_accesses(hpa_pool *pool, const hpa_tree_result *tree,
                              const hpa_tree_entry *node);

/* The access counts of those of a node's stacks whose blocks have one size, which is its count. */
typedef HPA_VEC(hpa_numbers) hpa_access_groups;

/* One group for each size that has counts, the smallest first. */
hpa_access_groups hpa_node_accesses_by_size(hpa_pool *pool, const hpa_tree_result *tree,
                                            const hpa_tree_entry *node);
