/* The radix tree of stacks. */
#pragma once

#include "api/tree.h"
#include "views/parts.h"

hpa_document *hpa_tree_view(const hpa_input *input, const hpa_tree_result *tree);
