/* The tree of stacks, from main or from the sites, with branches that open and close. */
#include "browse/pages.h"

#include "browse/tree_lines.h"
#include "views/node.h"
#include "views/parts.h"
#include "views/tree.h"

/* How much of a node shows. */
typedef enum { CLOSED, OPEN, WHOLE } opening;

typedef struct {
    hpa_map openings; /* by path, where the user has chosen */
} tree_memory;

typedef struct {
    const hpa_tree_result *tree;
    const uint64_t *paths;
    opening *openings;
    size_t *levels; /* of indentation for a node's children; 0 while they do not show */
    const hpa_diff_result *diff; /* NULL without a baseline */
    hpa_old_tree old;
    tree_lines rows;
} tree_content;

static size_t index_of(const tree_content *content, const hpa_tree_entry *node)
{
    return (size_t)(node - content->tree->entries.items);
}

static bool can_open(const hpa_tree_entry *node)
{
    return node->children || node->frame_count > 1;
}

/* At first the branches with a large share are open, the largest first, until the page is full. */
static void open_largest(page *self, const tree_content *content)
{
    enum { LEAST_PERCENT = 5 };
    const hpa_tree_result *tree = content->tree;
    hpa_ranking nodes = {0};
    HPA_EACH (node, tree->entries)
        if (hpa_reaches(node->value, tree->measure->total, LEAST_PERCENT))
            HPA_PUSH(self->pool, nodes,
                     (hpa_ranked){node->value, (uint32_t)index_of(content, node)});
    HPA_SORT(nodes, hpa_by_rank);
    size_t rows = 0;
    HPA_EACH (ranked, nodes) {
        const hpa_tree_entry *head = hpa_tree_at(tree, ranked->id);
        if (content->openings[ranked->id] == OPEN)
            continue;
        tree_lines lines = lines_of_run(self->pool, head, false);
        rows += lines.count - 1 + HPA_LAST(lines).node->children;
        if (head->level && rows >= self->place.rows * 3 / 2)
            break;
        for (const hpa_tree_entry *node = head; node <= HPA_LAST(lines).node; node++)
            content->openings[index_of(content, node)] = OPEN;
    }
}

static void add_row(hpa_table *table, const tree_content *content, const tree_line *line,
                    bool has_figures, const char *guide)
{
    const hpa_measure *measure = content->tree->measure;
    const hpa_tree_entry *node = line->node;
    hpa_pool *pool = table->pool;
    hpa_cell name = name_of_line(pool, content->tree, line);
    name.guide = guide;
    hpa_begin_row(table);
    hpa_add_cell(table, NULL, "Share", HPA_RIGHT,
                 hpa_cell_if(has_figures, hpa_share_cell(pool, node->value, measure->total)));
    hpa_add_cell(table, NULL, hpa_measure_title(measure), HPA_RIGHT,
                 hpa_cell_if(has_figures, hpa_rounded_cell(measure, node->value)));
    hpa_add_cell(table, NULL, "Margin", HPA_RIGHT,
                 hpa_text_cell(has_figures ? hpa_node_margin(pool, content->tree, node) : NULL));
    hpa_add_cell(table, NULL, "Change", HPA_RIGHT,
                 content->diff && has_figures ? hpa_notable_difference(
                     content->diff, hpa_change_at(&content->old, content->tree, node, line->frame))
                                              : (hpa_cell){0});
    hpa_add_cell(table, NULL, "Blocks", HPA_RIGHT | HPA_OPTIONAL,
                 hpa_cell_if(has_figures && measure->blocks, hpa_integer_cell(pool, node->blocks)));
    hpa_add_cell(table, NULL,
                 content->tree->options.top_down ? "Stack, from the outermost caller"
                                                 : "Stack, from the allocation site",
                 HPA_NAMES, name);
    hpa_add_cell(table, NULL, "At", HPA_CLIPPABLE | HPA_ASIDE,
                 hpa_text_cell(line->kind == ONE_FRAME
                                   ? hpa_node_place(pool, content->tree, node, line->frame)
                                   : NULL));
}

/* Deep levels start again at the left, after their number, so that names keep their room. */
static const char *guide_of(const page *self, size_t level, const char *mark)
{
    size_t levels = self->place.columns / 8, shown = level % levels;
    hpa_buffer guide = {0};
    if (level >= levels)
        hpa_append_format(self->pool, &guide, "[%zu] ", level - shown);
    for (size_t i = 0; i < shown; i++)
        hpa_append_string(self->pool, &guide, "│ ");
    hpa_append_string(self->pool, &guide, mark);
    return hpa_buffer_string(self->pool, &guide);
}

/* Returns the last node that the rows stand for. */
static const hpa_tree_entry *add_run(page *self, hpa_table *table, const hpa_tree_entry *head)
{
    tree_content *content = self->content;
    opening state = content->openings[index_of(content, head)];
    tree_lines lines = lines_of_run(self->pool, head, state == WHOLE);
    /* The root's children are not indented. */
    size_t level = head->level ? content->levels[head->parent] - 1 : 0;
    lines.count = state == CLOSED ? 1 : lines.count;
    for (size_t i = 0; i < lines.count; i++) {
        const tree_line *line = &lines.items[i];
        const char *mark = !head->level      ? ""
                           : i               ? "│ "
                           : !can_open(head) ? "  "
                           : state == CLOSED ? "▸ "
                                             : "▾ ";
        bool has_figures = !i || (line->kind == ONE_FRAME && line->node != head);
        add_row(table, content, line, has_figures, guide_of(self, level, mark));
        HPA_PUSH(self->pool, content->rows, *line);
    }
    const hpa_tree_entry *last = HPA_LAST(lines).node;
    if (state != CLOSED)
        content->levels[index_of(content, last)] = level + 1 + (head->level > 0);
    return last;
}

static const hpa_document *build_tree(page *self)
{
    const hpa_tree_result *tree = tree_of(self->step, !self->is_turned);
    if (tree->is_empty || !tree->measure->total)
        hpa_fail(self->pool, HPA_UNSUPPORTED, "no stack has anything %s",
                 hpa_measure_phrase(tree->measure));
    tree_memory *memory = self->memory =
        self->memory ? self->memory : HPA_NEW(self->lasting, tree_memory, 1);
    tree_content *content = self->content = HPA_NEW(self->pool, tree_content, 1);
    *content = (tree_content){.tree = tree,
                              .paths = paths_of_nodes(self->pool, tree),
                              .openings = HPA_NEW(self->pool, opening, tree->entries.count),
                              .levels = HPA_NEW(self->pool, size_t, tree->entries.count)};
    content->diff = changes_of(self->step)->diff;
    if (content->diff)
        content->old = hpa_old_tree_of(self->pool, tree, changes_of(self->step));
    open_largest(self, content);
    hpa_table *table = hpa_table_new(self->pool);
    const hpa_tree_entry *node;
    for (size_t i = 0; (node = hpa_tree_at(tree, i)); i++) {
        if (i && !content->levels[node->parent])
            continue;
        uint32_t chosen = hpa_map_get(&memory->openings, content->paths[i]);
        content->openings[i] = chosen == HPA_NONE ? content->openings[i] : (opening)chosen;
        i = index_of(content, add_run(self, table, node));
    }
    hpa_document *document = hpa_document_new(self->pool);
    hpa_add_table(document, table);
    return document;
}

static page_answer set_opening(page *self, const hpa_tree_entry *node, opening state)
{
    const tree_content *content = self->content;
    tree_memory *memory = self->memory;
    uint64_t path = content->paths[index_of(content, node)];
    hpa_map_remove(&memory->openings, path);
    hpa_map_put(self->lasting, &memory->openings, path, state);
    return (page_answer){.kind = NEEDS_BUILDING};
}

/* Moves the cursor up to the first row of the run that has this node. */
static void go_to_run(const page *self, size_t row, const hpa_tree_entry *node)
{
    const tree_line *rows = ((const tree_content *)self->content)->rows.items;
    while (rows[row].node != node)
        row--;
    while (row && rows[row - 1].head == rows[row].head)
        row--;
    move_cursor_to(self->sheet, row + 1); /* after the header */
}

static page_answer press_on_tree(page *self, int key)
{
    const tree_content *content = self->content;
    size_t row = self->sheet->position.cursor - 1;
    const tree_line *line = &content->rows.items[row];
    const hpa_tree_entry *head = line->head;
    bool is_open = can_open(head) && content->openings[index_of(content, head)] != CLOSED,
         is_first = !row || line[-1].head != head;
    if (line->kind == FRAMES_LEFT_OUT
        && (key == PRESSED_RIGHT || key == PRESSED_ENTER || key == ' ')) {
        for (const hpa_tree_entry *node = head + 1; node <= line[1].node; node++)
            set_opening(self, node, WHOLE);
        return set_opening(self, head, WHOLE);
    }
    if ((key == PRESSED_RIGHT || key == ' ') && !is_open && can_open(head))
        return set_opening(self, head, OPEN);
    if (head->level && is_open && (key == ' ' || (key == PRESSED_LEFT && is_first))) {
        go_to_run(self, row, line->node);
        return set_opening(self, head, CLOSED);
    }
    if (key == PRESSED_LEFT)
        go_to_run(self, row, is_first ? hpa_tree_at(content->tree, head->parent) : line->node);
    else if (key == PRESSED_RIGHT)
        move_in_sheet(self->sheet, PRESSED_DOWN);
    else
        return (page_answer){0};
    return (page_answer){.kind = KEY_USED};
}

static page_command tree_command_line(page *self)
{
    hpa_input input = self->step->input;
    input.pool = self->pool;
    double threshold = hpa_fitting_tree_threshold(&input, measure_of(self->step), !self->is_turned);
    return (page_command){.name = "tree",
                          .left_out = "threshold",
                          .options = {{"threshold", hpa_format(self->pool, "%g", threshold)},
                                      {self->is_turned ? NULL : "top-down", NULL}}};
}

const page_kind tree_page = {.title = "Tree",
                             .keys = "←→ close, open|t turn over|Enter function|f focus|x hide",
                             .build = build_tree,
                             .press = press_on_tree,
                             .command = tree_command_line,
                             .can_turn = true};
