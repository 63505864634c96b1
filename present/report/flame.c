#include "report/flame.h"

#include "report/baseline.h"
#include "report/chain.h"
#include "views/node.h"

#include <math.h>

enum { MOST_LEVELS = 100, LONGEST_CHAIN = 40, LONGEST_NAME = 160 };
static const double USUAL_THRESHOLD = 0.2;

typedef struct {
    const hpa_analyses *analyses;
    const hpa_breakdown *breakdown;
    const hpa_tree_result *tree;
    hpa_old_tree old;
    hpa_flame flame;
} builder;

hpa_paint hpa_change_paint(int degree)
{
    static const hpa_paint SCALE[] = {{0x4f9fd8, NULL},    {0x8cc1e8, NULL}, {0xc3dff4, NULL},
                                      {0xdde2ea, "frame"}, {0xfad7bd, NULL}, {0xf3ab77, NULL},
                                      {0xe57a33, NULL}};
    return SCALE[degree + 3];
}

static int degree_of(const hpa_diff_result *diff, hpa_change change)
{
    if (!hpa_is_real_change(diff, change))
        return 0;
    double part = fabs(change.newer - change.old) / fmax(change.old, change.newer);
    int degree = part >= 0.5 ? 3 : part >= 0.1 ? 2 : 1;
    return change.newer > change.old ? degree : -degree;
}

static void add_box(builder *self, const hpa_tree_entry *node, hpa_flame_box box, hpa_change change)
{
    hpa_pool *pool = self->analyses->pool;
    const hpa_measure *measure = &self->breakdown->measure;
    const hpa_diff_result *diff = self->breakdown->diff;
    if (box.level >= MOST_LEVELS) {
        self->flame.is_too_deep = true;
        return;
    }
    const char *margin = hpa_node_margin(pool, self->tree, node);
    box.share = hpa_ratio(node->value, measure->total);
    box.figures = hpa_format(pool, "%s%s%s, %s", hpa_rounded_cell(measure, node->value).text,
                             margin ? " " : "", margin ? margin : "", hpa_percent(pool, box.share));
    bool is_code =
        self->analyses->input->selection->symbols.items[box.symbol].kind == HPA_SYMBOL_CODE;
    if (diff) {
        const char *difference = hpa_difference_cell(diff, change).text;
        box.paint = difference ? hpa_change_paint(degree_of(diff, change)) : HPA_FILLER;
        box.figures =
            hpa_format(pool, "%s (%s)", box.figures, difference ? difference : "change unknown");
    } else if (!hpa_paint_of(self->analyses, box.symbol, &box.paint)) {
        box.paint = is_code || !box.level ? hpa_change_paint(0) : HPA_FILLER;
    }
    self->flame.levels = HPA_MAX(self->flame.levels, box.level + 1);
    HPA_PUSH(pool, self->flame.boxes, box);
}

static hpa_change change_at(const builder *self, const hpa_tree_entry *node, uint32_t index)
{
    return self->breakdown->diff ? hpa_change_at(&self->old, self->tree, node, index)
                                 : (hpa_change){0};
}

static const char *step_name(const builder *self, const hpa_step *step)
{
    hpa_pool *pool = self->analyses->pool;
    if (!step->symbol)
        return hpa_gap_text(pool, step);
    const char *name = hpa_abridged(
        pool, self->analyses->input->selection->symbols.items[step->symbol].shown, LONGEST_NAME);
    return step->count > 1 ? hpa_format(pool, "%s ×%" PRIu32, name, step->count) : name;
}

static void add_boxes(builder *self, hpa_pool *scratch, size_t most_boxes)
{
    const hpa_diff_result *diff = self->breakdown->diff;
    /* For each node, where its next child goes. */
    hpa_flame_box *next = HPA_NEW(scratch, hpa_flame_box, self->tree->entries.count);
    hpa_chain chain = {0};
    add_box(self, self->tree->entries.items, (hpa_flame_box){.name = "all"},
            diff ? hpa_whole_change(diff) : (hpa_change){0});
    for (size_t id = 0; id < self->tree->entries.count && self->flame.boxes.count <= most_boxes;
         id++) {
        const hpa_tree_entry *node = &self->tree->entries.items[id];
        hpa_flame_box box = {.level = 1};
        self->flame.has_joined = self->flame.has_joined || (node->count && node->value);
        /* What a function allocates itself has no box, and leaves its gap after the callees. */
        if (!node->value || (id && !node->frame_count && !node->count))
            continue;
        if (id) {
            box = next[node->parent];
            next[node->parent].start += hpa_ratio(node->value, self->breakdown->measure.total);
        }
        if (node->count
            && hpa_reaches(node->value, self->breakdown->measure.total, self->flame.threshold)) {
            box.name = hpa_frameless_text(self->analyses->pool, self->tree, node);
            add_box(self, node, box, change_at(self, node, 0));
        }
        hpa_chain_of(scratch, node, LONGEST_CHAIN, &chain);
        HPA_EACH (step, chain) {
            box.symbol = step->symbol;
            box.name = step_name(self, step);
            add_box(self, node, box, change_at(self, node, step->index));
            box.level++;
        }
        next[id] = (hpa_flame_box){.start = box.start, .level = box.level};
    }
}

hpa_flame hpa_flame_of(const hpa_analyses *analyses, const hpa_breakdown *breakdown,
                       size_t most_boxes)
{
    hpa_setting threshold = analyses->limits.threshold;
    hpa_tree_options options = {.top_down = true,
                                .threshold = hpa_setting_or(threshold, USUAL_THRESHOLD),
                                .most_levels = MOST_LEVELS + 1,
                                .outer_symbols = analyses->outer_symbols};
    /* One stack, however deep, always fits. */
    most_boxes = threshold.is_given ? SIZE_MAX : HPA_MAX(most_boxes, 2 * (size_t)MOST_LEVELS);
    builder self = {.analyses = analyses, .breakdown = breakdown};
    while (breakdown->measure.total) {
        hpa_pool *scratch = hpa_pool_new(analyses->pool);
        self.flame = (hpa_flame){.threshold = options.threshold};
        self.tree = hpa_list_tree(scratch, &breakdown->measure, options);
        if (breakdown->diff)
            self.old = hpa_old_tree_of(scratch, self.tree, breakdown);
        add_boxes(&self, scratch, most_boxes);
        hpa_pool_free(scratch);
        if (self.flame.boxes.count <= most_boxes)
            break;
        options.threshold *= 2.5;
    }
    return self.flame;
}

/* Namespaces give way first: in a narrow box they would be all that shows. */
static const char *label_for(hpa_pool *pool, const char *name, double width)
{
    while ((double)strlen(name) > hpa_fitting_columns(width, HPA_TEXT_SIZE)) {
        const char *end = name;
        while (hpa_is_word(*end))
            end++;
        if (strncmp(end, "::", 2) != 0)
            break;
        name = end + 2;
    }
    return hpa_fitted(pool, name, width, HPA_TEXT_SIZE);
}

void hpa_draw_flame(hpa_drawing *drawing, const hpa_flame *flame, double left, double width,
                    double root_y, double step)
{
    hpa_pool *pool = drawing->pool;
    HPA_EACH (box, flame->boxes) {
        hpa_shape shape = {.kind = HPA_BOX,
                           .paint = box->paint,
                           .at = {left + width * box->start, root_y + step * box->level},
                           .width = width * box->share,
                           .height = fmax(fabs(step) - 1, fabs(step) * 0.8),
                           .tooltip = hpa_format(pool, "%s · %s", box->name, box->figures),
                           .name = box->name,
                           .figures = box->figures,
                           .symbol = box->symbol};
        if (shape.height >= HPA_TEXT_SIZE)
            shape.text = label_for(pool, box->name, shape.width - HPA_BOX_PADDING);
        hpa_draw(drawing, shape);
    }
}
