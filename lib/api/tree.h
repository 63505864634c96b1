/* The nodes of the radix tree. */
#pragma once

#include "analysis/tree.h"
#include "measure/cutoff.h"

struct hpa_tree_result {
    hpa_tree tree;                   /* its measure's pool holds the result */
    HPA_VEC(hpa_tree_entry) entries; /* one for each node */
};

/* Under a filter and without a metric, the one that DHAT's viewer sorts by. */
hpa_measure_choice hpa_choice_for_filter(hpa_measure_choice choice, hpa_tree_filter only);

hpa_tree_result *hpa_list_tree(const hpa_measure *measure, hpa_row_limits limits, bool top_down,
                               hpa_tree_filter only);
