/* The radix tree of stacks. */
#pragma once

#include "analysis/tree.h"
#include "views/parts.h"

typedef struct {
    hpa_measure_choice choice;
    hpa_row_limits limits;
    bool top_down;
    hpa_tree_filter only;
} hpa_tree_view_options;

/* Under a filter and without a metric, the one that DHAT's viewer sorts by. */
hpa_measure_choice hpa_choice_for_filter(hpa_measure_choice choice, hpa_tree_filter only);

hpa_document *hpa_tree_view(const hpa_input *input, const hpa_tree_view_options *options);
