/* The nodes of the radix tree. */
#pragma once

#include "measure/cutoff.h"
#include "measure/tree_result.h"

/* Under a filter and without a metric, the one that DHAT's viewer sorts by. */
hpa_measure_choice hpa_choice_for_filter(hpa_measure_choice choice, hpa_tree_filter only);

/* The threshold, in percent, where the user sets none. */
double hpa_usual_tree_threshold(hpa_tree_filter only);

hpa_tree_result *hpa_list_tree(hpa_pool *pool, const hpa_measure *measure,
                               hpa_tree_options options);
