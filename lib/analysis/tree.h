/* The radix tree of stacks: a run of frames without a branch is one node. */
#pragma once

#include "measure/tree_result.h"

/* The tree lives in `pool`. Only what can reach the threshold is ever built. */
hpa_tree_result *hpa_tree_of(hpa_pool *pool, const hpa_measure *measure, hpa_tree_options options);
