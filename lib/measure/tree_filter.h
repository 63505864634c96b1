/* Which blocks a tree holds, by the tests of DHAT's viewer. */
#pragma once

#include "model/profile.h"

/* A test is made on each stack, and the tree holds those that pass:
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

/* What a filter asks of blocks: "average 16 B or less". */
const char *hpa_tree_filter_test(hpa_pool *pool, const hpa_profile *profile,
                                 hpa_tree_filter filter);

/* The metric that DHAT's viewer sorts by under a filter. */
hpa_metric hpa_tree_filter_metric(hpa_tree_filter filter);

/* Whether a profile has what a filter tests. */
bool hpa_tree_filter_applies(const hpa_profile *profile, hpa_tree_filter filter);

/* The same as a failure, which says what profiler would do. */
void hpa_require_tree_filter(hpa_pool *pool, const hpa_profile *profile, hpa_tree_filter filter);

/* `sums` is indexed by hpa_metric. */
bool hpa_passes_tree_filter(const hpa_profile *profile, hpa_tree_filter filter,
                            const uint64_t *sums);
