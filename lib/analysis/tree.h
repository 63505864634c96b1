/* The radix tree of stacks: a run of frames without a branch is one node. */
#pragma once

#include "measure/measure.h"

/* The tests of DHAT's viewer. They are made on each stack, and the tree holds those that pass:
 * a function's unread buffers would otherwise hide among its busy ones. Only with frames as the
 * profiler wrote them are they made on a node's sums, as the viewer does. */
typedef enum {
    HPA_ONLY_ANY,
    HPA_ONLY_TINY,
    HPA_ONLY_SHORT_LIVED,
    HPA_ONLY_ZERO_ACCESS,
    HPA_ONLY_LOW_ACCESS,
    HPA_ONLY_HIGH_ACCESS,
    HPA_TREE_FILTERS
} hpa_tree_filter;

extern const char *const hpa_tree_filter_names[HPA_TREE_FILTERS];

typedef struct {
    bool top_down;    /* from main inward */
    double threshold; /* in percent; 0 keeps all */
    size_t top;       /* children kept of each node; 0 keeps all */
    hpa_tree_filter only;
    const bool *rows;  /* by row of the selection: those that the tree holds; NULL for all */
    bool with_metrics; /* sum every metric, not just the measure; implied by `only` */
} hpa_tree_options;

typedef struct {
    uint32_t parent; /* HPA_NONE for the root, which is node 0 */
    uint32_t level;  /* how many nodes are above it */
    uint32_t children;
    uint32_t first_frame, frame_count; /* none: stacks that end at the parent, or a remainder */
    uint32_t first_row, row_count;     /* into the tree's `rows`; none for a remainder */
    uint32_t folded;                   /* for a remainder, how many children it stands for */
    bool is_significant;               /* if not, it is kept only for a descendant that is */
    bool is_last;                      /* of its parent's children */
    uint64_t value, blocks;
    const uint64_t *metrics; /* by hpa_metric, or NULL; maxima are not in it */
} hpa_node;

typedef struct {
    const hpa_measure *measure;
    hpa_tree_options options;
    HPA_VEC(hpa_node) nodes; /* each before its children, and those largest first */
    uint32_t *rows;          /* of the selection, so ordered that each node's are together */
} hpa_tree;

/* Top-down, a cut stack starts with "(callers unknown)", unless it ends in the profiler's
 * threshold, which already says why. */
static inline bool hpa_starts_at_unknown_callers(const hpa_selection *selection, const hpa_row *row)
{
    return row->is_cut
           && selection->frames.items[row->frames[row->depth - 1]].kind != HPA_FRAME_THRESHOLD;
}

/* The tree lives in `pool`. Only what can reach the threshold is ever built. */
hpa_tree hpa_tree_of(hpa_pool *pool, const hpa_measure *measure, hpa_tree_options options);

/* Whether a filter or `rows` left the tree with nothing to show. */
bool hpa_tree_is_empty(const hpa_tree *tree);

/* What a filter asks of blocks: "average 16 B or less". */
const char *hpa_tree_filter_test(hpa_pool *pool, const hpa_profile *profile,
                                 hpa_tree_filter filter);

/* The metric that DHAT's viewer sorts by under a filter. */
hpa_metric hpa_tree_filter_metric(hpa_tree_filter filter);

/* Whether a profile has what a filter tests. */
bool hpa_tree_filter_applies(const hpa_profile *profile, hpa_tree_filter filter);

/* A node's frame at `index`, in the tree's direction: as an index into the selection's frames, from
 * the first of its rows, and as a symbol. */
hpa_frame_id hpa_node_frame(const hpa_tree *tree, const hpa_node *node, uint32_t index);
hpa_symbol_id hpa_node_symbol(const hpa_tree *tree, const hpa_node *node, uint32_t index);

/* The 95% margin of a node's value. 0 if the figures are exact, and for a remainder. */
double hpa_node_margin_of(const hpa_tree *tree, const hpa_node *node);

/* The record of a leaf that has just one, and so a known maximum. Otherwise HPA_NONE. */
hpa_stack_id hpa_node_record(const hpa_tree *tree, const hpa_node *node);

/* As hpa_sum_accesses gives them. */
hpa_numbers hpa_node_accesses(hpa_pool *pool, const hpa_tree *tree, const hpa_node *node);

/* The access counts of those of a node's stacks whose blocks have one size, which is its count. */
typedef HPA_VEC(hpa_numbers) hpa_access_groups;

/* One group for each size that has counts, the smallest first. */
hpa_access_groups hpa_node_accesses_by_size(hpa_pool *pool, const hpa_tree *tree,
                                            const hpa_node *node);
