/* What is said about one node of a tree. */
#pragma once

#include "analysis/tree.h"

/* DHAT's figures for a node of a tree built `with_metrics`, a line of text each. */
hpa_strings hpa_node_details(hpa_pool *pool, const hpa_tree *tree, const hpa_node *node);

/* Access counts as runs of offsets, "0-15: 400, 16-31: 0", in lines of about `columns`. */
hpa_strings hpa_access_lines(hpa_pool *pool, hpa_numbers accesses, size_t columns);

/* Where a node's frame is: its line if all of the node's stacks agree, else its file. Or NULL. */
const char *hpa_node_place(hpa_pool *pool, const hpa_tree *tree, const hpa_node *node,
                           uint32_t index);
