/* The lines that a node of a tree takes, in the tree's tab and in the flame graph. */
#pragma once

#include "api/tree.h"
#include "render/document.h"

typedef struct {
    const hpa_tree_entry *node; /* whose frames and figures it has */
    const hpa_tree_entry *head; /* the first node of its run */
    enum { NODE_WITHOUT_FRAMES, ONE_FRAME, FRAMES_LEFT_OUT } kind;
    uint32_t frame, count; /* the frames that it stands for; one frame repeats under recursion */
} tree_line;
typedef HPA_VEC(tree_line) tree_lines;

/* The lines of the run of calls that starts with a node. The root starts with a line of its own.
 *
 * A run that `is_whole` is just the node. Otherwise it goes on into children that hold nearly all
 * of its memory, and the middle of a long one becomes a single line, which also hides the small
 * branches on the way. The nodes of a run follow each other in the tree, and what comes after its
 * lines are the children of the last. */
tree_lines lines_of_run(hpa_pool *pool, const hpa_tree_entry *head, bool is_whole);

hpa_cell name_of_line(hpa_pool *pool, const hpa_tree_result *tree, const tree_line *line);

/* For each node, a hash of the calls that lead to it, by which it is found again in the tree of
 * another step. */
uint64_t *paths_of_nodes(hpa_pool *pool, const hpa_tree_result *tree);
