/* What is said about one node of a tree. */
#pragma once

#include "api/tree.h"

/* DHAT's figures for a node of a tree built `with_metrics`, a line of text each. */
hpa_strings hpa_node_details(hpa_pool *pool, const hpa_tree_result *tree,
                             const hpa_tree_entry *node);

/* A node's access counts as runs of offsets, "0-15: 400, 16-31: 0", in lines of about `columns`. A
 * leaf whose blocks differ in size has counts for each size: "24 B: 0-7: 3, 8-23: 0". */
hpa_strings hpa_access_lines(hpa_pool *pool, const hpa_tree_result *tree,
                             const hpa_tree_entry *node, size_t columns);

/* "±4%". NULL if the figures are exact, and for a remainder. */
const char *hpa_node_margin(hpa_pool *pool, const hpa_tree_result *tree,
                            const hpa_tree_entry *node);

/* What is said in place of a tree that its filter left empty. */
const char *hpa_empty_tree_text(hpa_pool *pool, const hpa_tree_result *tree);

/* "Significant: at least 1% of peak-bytes...", with the filter's test. */
const char *hpa_significance_text(hpa_pool *pool, const hpa_tree_result *tree);

/* Where a node's frame is: its line if all of the node's stacks agree, else its file. Or NULL. */
const char *hpa_node_place(hpa_pool *pool, const hpa_tree_result *tree, const hpa_tree_entry *node,
                           uint32_t index);

/* What stands in for a name in a node without frames. */
const char *hpa_frameless_text(hpa_pool *pool, const hpa_tree_result *tree,
                               const hpa_tree_entry *node);
