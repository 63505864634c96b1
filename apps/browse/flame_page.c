/* The flame graph. It hangs from the top, so that it scrolls like the other pages. */
#include "browse/pages.h"

#include "base/unicode.h"
#include "browse/tree_lines.h"
#include "views/node.h"
#include "views/parts.h"

#include <math.h>

typedef struct {
    tree_line line;
    size_t row, left, right; /* `right` is the column after it */
} box;

/* Nodes are remembered by their paths. */
typedef struct {
    uint64_t zoomed, cursor;
    uint32_t cursor_frame;
    size_t top; /* the first row that shows */
} flame_memory;

typedef struct {
    const hpa_tree_result *tree;
    const uint64_t *paths;
    HPA_VEC(box) boxes; /* each before those below it, and from left to right */
    const box *cursor;
} flame_content;

static uint64_t path_of(const flame_content *content, const hpa_tree_entry *node)
{
    return content->paths[node - content->tree->entries.items];
}

/* ---- Laying out ---- */

/* Adds the boxes for a node and all below it. One column would have no room for a name, so a box
 * has at least two. */
static void add_boxes(page *self, flame_content *content, size_t first)
{
    typedef struct {
        uint64_t used; /* where its next child starts, as a value */
        size_t row;    /* of its children; 0 if they do not show */
    } parent;
    const hpa_tree_result *tree = content->tree;
    const hpa_tree_entry *top = hpa_tree_at(tree, first), *node = top;
    parent *parents = HPA_NEW(self->pool, parent, tree->entries.count);
    double columns_per_value = (double)self->place.columns / (double)top->value;
    bool is_zoomed = ((const flame_memory *)self->memory)->zoomed;
    for (size_t i = first; node && (node == top || node->level > top->level);
         node = hpa_tree_at(tree, ++i)) {
        parent own = node == top ? (parent){0} : parents[node->parent];
        if (node != top)
            parents[node->parent].used += node->value;
        size_t left = (size_t)round((double)own.used * columns_per_value),
               right = (size_t)round((double)(own.used + node->value) * columns_per_value);
        if ((node != top && !own.row) || right < left + 2 || hpa_same(node->kind, "self"))
            continue;
        tree_lines lines = lines_of_run(self->pool, node, is_zoomed && node == top);
        HPA_EACH (line, lines)
            HPA_PUSH(self->pool, content->boxes, (box){*line, own.row++, left, right});
        i += (size_t)(HPA_LAST(lines).node - node);
        parents[i] = own;
    }
}

static void set_cursor(page *self, const box *chosen)
{
    flame_content *content = self->content;
    flame_memory *memory = self->memory;
    const hpa_measure *measure = content->tree->measure;
    const hpa_tree_entry *node = chosen->line.node;
    content->cursor = chosen;
    memory->cursor = path_of(content, node);
    memory->cursor_frame = chosen->line.kind == NODE_WITHOUT_FRAMES ? HPA_NONE : chosen->line.frame;
    memory->top = HPA_MIN(memory->top, chosen->row);
    memory->top =
        HPA_MAX(memory->top, chosen->row + 1 - HPA_MIN(chosen->row + 1, self->place.rows));
    self->symbol = name_of_line(self->pool, content->tree, &chosen->line).link;
    const char *margin = hpa_node_margin(self->pool, content->tree, node);
    self->remark = hpa_format(self->pool, "%s%s%s (%s) on this path",
                              hpa_rounded_cell(measure, node->value).text, margin ? " " : "",
                              margin ? margin : "",
                              hpa_share_cell(self->pool, node->value, measure->total).text);
}

static const hpa_document *build_flame(page *self)
{
    const hpa_tree_result *tree = tree_of(self->step, !self->is_turned);
    if (tree->is_empty || !tree->measure->total)
        hpa_fail(self->pool, HPA_UNSUPPORTED, "no stack has anything %s",
                 hpa_measure_phrase(tree->measure));
    flame_memory *memory = self->memory =
        self->memory ? self->memory : HPA_NEW(self->lasting, flame_memory, 1);
    flame_content *content = self->content = HPA_NEW(self->pool, flame_content, 1);
    *content = (flame_content){.tree = tree, .paths = paths_of_nodes(self->pool, tree)};
    size_t first = tree->entries.count - 1;
    while (first && (content->paths[first] != memory->zoomed || !hpa_tree_at(tree, first)->value))
        first--;
    add_boxes(self, content, first);
    const box *cursor = content->boxes.items;
    HPA_EACH (each, content->boxes)
        if (path_of(content, each->line.node) == memory->cursor
            && (path_of(content, cursor->line.node) != memory->cursor
                || (each->line.frame <= memory->cursor_frame && memory->cursor_frame != HPA_NONE)))
            cursor = each;
    set_cursor(self, cursor);
    return hpa_document_new(self->pool);
}

/* ---- Drawing ---- */

/* In a narrow box the function's own name says more than its class. */
static const char *label_of(hpa_pool *pool, const char *name, size_t columns)
{
    enum { NARROWEST_WITH_SCOPE = 24 };
    name = hpa_printable(pool, name);
    if (columns >= NARROWEST_WITH_SCOPE || hpa_columns(hpa_text_of(name)) <= columns)
        return hpa_clipped_name(pool, name, columns);
    hpa_text plain = {name, strcspn(name, "(<")};
    for (const char *scope; (scope = hpa_find(plain, "::"));)
        plain = hpa_between(scope + strlen("::"), hpa_end(plain));
    return columns > 3 ? hpa_clip(pool, plain.data, columns, false) : "";
}

static void draw_flame(const page *self, const display *screen)
{
    const flame_content *content = self->content;
    size_t top = ((const flame_memory *)self->memory)->top;
    hpa_pool *scratch = hpa_pool_new(self->pool);
    HPA_EACH (each, content->boxes) {
        if (each->row < top || each->row >= top + self->place.rows)
            continue;
        hpa_cell name = name_of_line(scratch, content->tree, &each->line);
        uint64_t shade = name.tone == HPA_FAINT
                             ? 0
                             : 1 + hpa_hash(name.text, strlen(name.text)) % (FLAME_STYLES - 1);
        style look = each == content->cursor ? STYLE_CURSOR : (style)(STYLE_FLAME + shade);
        spot at = {self->place.top + each->row - top, each->left};
        size_t width = each->right - each->left;
        /* Without a fill, a line shows how far the box reaches. */
        bool is_filled = each == content->cursor || has_fills(screen);
        put_repeated(screen, at, is_filled ? look : STYLE_FAINT, is_filled ? " " : "─", width);
        at.column = put_string(screen, at, look, is_filled ? "▏" : "├");
        put_string(screen, at, look, label_of(scratch, name.text, width - 1));
    }
    hpa_pool_free(scratch);
}

/* ---- Keys ---- */

/* The box next to the cursor in a direction, or NULL. Downward, it is the largest callee. */
static const box *neighbour(const flame_content *content, const box *from, int key)
{
    bool goes_back = key == PRESSED_UP || key == PRESSED_LEFT;
    size_t row = from->row + (key == PRESSED_DOWN) - (key == PRESSED_UP);
    for (size_t i = (size_t)(from - content->boxes.items);
         (i += goes_back ? SIZE_MAX : 1) < content->boxes.count;) {
        if (content->boxes.items[i].row == row)
            return &content->boxes.items[i];
        if (key == PRESSED_DOWN)
            break;
    }
    return NULL;
}

static page_answer zoom_to(const page *self, const hpa_tree_entry *node)
{
    flame_memory *memory = self->memory;
    /* The root's path may be 0, which stands for no zoom. */
    memory->zoomed = node ? HPA_MAX(path_of(self->content, node), 1) : 0;
    memory->top = 0;
    return (page_answer){.kind = NEEDS_BUILDING};
}

static page_answer press_on_flame(page *self, int key)
{
    const flame_content *content = self->content;
    const box *cursor = content->cursor;
    const hpa_tree_entry *top = content->boxes.items->line.node, *node = cursor->line.head;
    bool is_zoomed = ((flame_memory *)self->memory)->zoomed;
    if (key == ' ' || (key == PRESSED_ENTER && cursor->line.kind == FRAMES_LEFT_OUT))
        return zoom_to(self, is_zoomed && node == top ? NULL : node);
    if (is_zoomed && (key == PRESSED_BACKSPACE || key == PRESSED_ESCAPE))
        return zoom_to(self, NULL);
    if (key == PRESSED_UP && !cursor->row && is_zoomed)
        return zoom_to(self, top->parent ? hpa_tree_at(content->tree, top->parent) : NULL);
    if (key < PRESSED_UP || key > PRESSED_END)
        return (page_answer){0};
    size_t steps = key >= PRESSED_HOME ? SIZE_MAX : key >= PRESSED_PAGE_UP ? self->place.rows : 1;
    if (key >= PRESSED_PAGE_UP)
        key = key == PRESSED_PAGE_UP || key == PRESSED_HOME ? PRESSED_UP : PRESSED_DOWN;
    for (const box *next; steps && (next = neighbour(content, cursor, key)); steps--)
        cursor = next;
    set_cursor(self, cursor);
    return (page_answer){.kind = KEY_USED};
}

static page_command flame_command_line(page *self)
{
    if (self->is_turned)
        return tree_page.command(self);
    return (page_command){.name = "flame", .options = {{"output", "flame.svg"}}};
}

const page_kind flame_page = {.title = "Flame",
                              .keys = "←↓↑→ move|Space zoom|t turn over|Enter function|f focus",
                              .build = build_flame,
                              .draw = draw_flame,
                              .press = press_on_flame,
                              .command = flame_command_line,
                              .can_turn = true};
