/* The calls from main downward, simplified so that they show where memory splits: without
 * recursion, library code, frames that have no name, and functions that hold very little. */
#pragma once

#include "measure/measure.h"
#include "measure/sides.h"

/* One measure, or the two of a diff. A single measure counts as a change from nothing. */
typedef struct {
    const hpa_measure *measures[HPA_SIDES];  /* the old one may be NULL */
    const uint32_t *function_ids[HPA_SIDES]; /* by symbol; NULL where the symbol is the id */
    size_t function_count;
    double scale; /* of the values in the tree */
} hpa_owner_input;

typedef struct {
    hpa_amount amounts[HPA_SIDES];
    uint64_t inferred; /* the part of the new value that comes from stacks that were cut short */
    double variance;   /* from sampling */
} hpa_owned;

/* A function on one path from the root. Node 0 is the root, and a node comes after its parent. */
typedef struct {
    uint32_t function, parent, first_child, next_sibling; /* 0 stands for no child or sibling */
    hpa_owned total, self;
} hpa_owner_node;

typedef struct {
    int side; /* whose selection has `symbol`; the new one if both have the function */
    hpa_symbol_id symbol;
    double total, self; /* weights, over all of its stacks */
} hpa_owner_function;

typedef struct {
    hpa_owner_input input;
    HPA_VEC(hpa_owner_node) nodes;
    hpa_owner_function *functions;
    double direction; /* 1, or -1 if the total fell */
    double whole;     /* the weight of the total, which includes the rows that are not code */
} hpa_owner_tree;

/* Has only its root if the total is 0, or did not change. */
hpa_owner_tree hpa_owner_tree_of(hpa_pool *pool, hpa_owner_input input);

/* The value, or for a diff the change in the direction in which the total moved. */
static inline double hpa_owned_weight(const hpa_owner_tree *tree, const hpa_owned *owned)
{
    return tree->direction
           * ((double)owned->amounts[HPA_NEWER].value - (double)owned->amounts[HPA_OLD].value);
}

static inline double hpa_node_weight(const hpa_owner_tree *tree, uint32_t node)
{
    return hpa_owned_weight(tree, &tree->nodes.items[node].total);
}

const hpa_symbol *hpa_owner_symbol(const hpa_owner_tree *tree, uint32_t function);

/* 0 if the node has no child. */
uint32_t hpa_heaviest_child(const hpa_owner_tree *tree, uint32_t node);
