#include "browse/tree_lines.h"

#include "views/node.h"
#include "views/parts.h"

enum { LONGEST_RUN = 3, NEARLY_ALL_PERCENT = 97 };

static void add_frames(hpa_pool *pool, tree_lines *lines, const hpa_tree_entry *head,
                       const hpa_tree_entry *node)
{
    for (uint32_t frame = 0; frame < node->frame_count; frame++) {
        if (frame && node->frames[frame]->id == node->frames[frame - 1]->id)
            HPA_LAST(*lines).count++;
        else
            HPA_PUSH(pool, *lines, (tree_line){node, head, ONE_FRAME, frame, 1});
    }
}

tree_lines lines_of_run(hpa_pool *pool, const hpa_tree_entry *head, bool is_whole)
{
    tree_lines lines = {0};
    if (!head->level || head->kind)
        HPA_PUSH(pool, lines, (tree_line){.node = head, .head = head});
    size_t first = lines.count;
    add_frames(pool, &lines, head, head);
    size_t own = lines.count;
    /* A node's largest child comes right after it. */
    for (const hpa_tree_entry *node = head;
         !is_whole && node->children && !node[1].kind
         && hpa_reaches(node[1].value, head->value, NEARLY_ALL_PERCENT);
         node++)
        add_frames(pool, &lines, head, node + 1);
    if (is_whole || lines.count - first <= LONGEST_RUN) {
        lines.count = own;
        return lines;
    }
    tree_line *gap = &lines.items[first + 1];
    gap->kind = FRAMES_LEFT_OUT;
    for (const tree_line *line = gap + 1; line < &HPA_LAST(lines); line++)
        gap->count += line->count;
    gap[1] = HPA_LAST(lines);
    lines.count = first + LONGEST_RUN;
    return lines;
}

hpa_cell name_of_line(hpa_pool *pool, const hpa_tree_result *tree, const tree_line *line)
{
    const hpa_tree_entry *node = line->node;
    if (line->kind == FRAMES_LEFT_OUT)
        return hpa_toned(HPA_FAINT,
                         hpa_text_cell(hpa_format(pool, "(through %s)",
                                                  hpa_counted(pool, line->count, "call"))));
    if (line->kind == NODE_WITHOUT_FRAMES)
        return hpa_toned(
            HPA_FAINT, hpa_text_cell(node->kind ? hpa_frameless_text(pool, tree, node) : "(all)"));
    hpa_cell name = hpa_symbol_cell(tree->measure->selection, node->frames[line->frame]->id);
    if (line->count > 1)
        name.text = hpa_format(pool, "%s ×%" PRIu32, name.text, line->count);
    return name;
}

static uint64_t extended(uint64_t path, const char *name)
{
    uint64_t parts[] = {path, hpa_hash(name, strlen(name))};
    return hpa_hash(parts, sizeof parts);
}

/* A node's path ends with its first frame, since another step may branch elsewhere in its run. */
uint64_t *paths_of_nodes(hpa_pool *pool, const hpa_tree_result *tree)
{
    const hpa_symbol *symbols = tree->measure->selection->symbols.items;
    uint64_t *paths = HPA_NEW(pool, uint64_t, tree->entries.count),
             *ends = HPA_NEW(pool, uint64_t, tree->entries.count);
    const hpa_tree_entry *node;
    for (size_t i = 0; (node = hpa_tree_at(tree, i)); i++) {
        paths[i] = ends[i] = !i           ? tree->options.top_down
                             : node->kind ? extended(ends[node->parent], node->kind)
                                          : ends[node->parent];
        for (uint32_t frame = 0; frame < node->frame_count; frame++) {
            ends[i] = extended(ends[i], symbols[node->frames[frame]->id].key);
            paths[i] = i && !frame ? ends[i] : paths[i];
        }
    }
    return paths;
}
