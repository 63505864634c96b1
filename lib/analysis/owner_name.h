/* Chooses the function by which a branch of the owners' tree is named. */
#pragma once

#include "analysis/owner_tree.h"

/* Of the unbranched chain that starts at `head`, the node with the most telling function. Returns
 * 0 if no function of the chain has a name. */
uint32_t hpa_most_telling_node(hpa_pool *pool, const hpa_owner_tree *tree, uint32_t head);
