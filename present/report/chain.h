/* The frames of a tree's node, shortened to what a page can show. */
#pragma once

#include "api/tree.h"

typedef struct {
    uint32_t index;       /* of its first frame in the node */
    uint32_t count;       /* more than 1 for a function that calls itself, or for a gap */
    hpa_symbol_id symbol; /* 0, the root, for the gap where frames are left out */
} hpa_step;
typedef HPA_VEC(hpa_step) hpa_chain;

/* Refills `chain` with at most `most` steps, which is 3 or more. Both ends are kept. */
void hpa_chain_of(hpa_pool *pool, const hpa_tree_entry *node, size_t most, hpa_chain *chain);

/* What stands in for a name in a gap. */
const char *hpa_gap_text(hpa_pool *pool, const hpa_step *gap);
