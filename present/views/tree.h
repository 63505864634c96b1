/* The radix tree of stacks. */
#pragma once

#include "api/tree.h"
#include "views/parts.h"

hpa_document *hpa_tree_view(const hpa_input *input, const hpa_tree_result *tree);

/* The lowest round threshold at which the text of a tree fits two screens, or else the highest. */
double hpa_fitting_tree_threshold(const hpa_input *input, const hpa_measure *measure,
                                  bool top_down);
