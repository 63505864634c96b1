#include "views/tree.h"

#include "model/sizes.h"
#include "render/data.h"
#include "views/node.h"

enum { DEEPEST_INDENT = 24, ACCESS_COLUMNS = 44 };

typedef struct {
    hpa_pool *pool;
    const hpa_selection *selection;
    const hpa_measure *measure;
    const hpa_tree_result *tree;
} tree_view;

/* Absent for an exact measure, and for a remainder, which has no rows. */
static hpa_cell margin_cell(const tree_view *self, const hpa_tree_entry *node)
{
    if (!node || !node->row_count || !hpa_measure_period(self->measure))
        return (hpa_cell){0};
    return hpa_plus_minus_cell(self->pool, node->value, node->margin);
}

/* ---- For people ---- */

static void add_line(hpa_table *table, const tree_view *self, const hpa_tree_entry *node,
                     const char *guide, hpa_cell text)
{
    text.guide = guide;
    hpa_begin_row(table);
    hpa_add_cell(table, NULL, "Share", HPA_RIGHT,
                 node ? hpa_share_cell(self->pool, node->value, self->measure->total)
                      : (hpa_cell){0});
    hpa_add_cell(table, NULL, hpa_measure_title(self->measure), HPA_RIGHT,
                 node ? hpa_exact_cell(self->measure, node->value) : (hpa_cell){0});
    hpa_add_cell(table, NULL, "Margin", HPA_RIGHT, margin_cell(self, node));
    hpa_add_cell(table, NULL, "Blocks", HPA_RIGHT | HPA_OPTIONAL,
                 node && self->measure->blocks ? hpa_integer_cell(self->pool, node->blocks)
                                               : (hpa_cell){0});
    hpa_add_cell(table, NULL,
                 self->tree->options.top_down ? "Stack, from the outermost caller"
                                              : "Stack, from the allocation site",
                 HPA_NAMES, text);
}

/* A frame that calls itself makes one line. Returns the index after it. */
static uint32_t frame_cell(const tree_view *self, const hpa_tree_entry *node, uint32_t index,
                           hpa_cell *cell)
{
    hpa_symbol_id symbol = node->frames[index]->id;
    uint32_t end = index + 1;
    while (end < node->frame_count && node->frames[end]->id == symbol)
        end++;
    const char *place = hpa_node_place(self->pool, self->tree, node, index);
    *cell = hpa_symbol_cell(self->selection, symbol);
    cell->text =
        hpa_format(self->pool, "%s%s%s%s", cell->text,
                   end > index + 1 ? hpa_format(self->pool, " ×%" PRIu32, end - index) : "",
                   place ? "  " : "", place ? place : "");
    return end;
}

static void add_details(hpa_table *table, const tree_view *self, const hpa_tree_entry *node,
                        const char *guide)
{
    hpa_strings details = hpa_node_details(self->pool, self->tree, node);
    HPA_EACH (line, details)
        add_line(table, self, NULL, guide, hpa_toned(HPA_FAINT, hpa_text_cell(*line)));
    details = hpa_access_lines(self->pool, self->tree, node, ACCESS_COLUMNS);
    HPA_EACH (line, details)
        add_line(table, self, NULL, guide,
                 hpa_toned(HPA_FAINT, hpa_text_cell(hpa_format(
                                          self->pool, "%s %s",
                                          line == details.items ? "access" : "      ", *line))));
}

static void add_node(hpa_table *table, const tree_view *self, const hpa_tree_entry *node,
                     const char *branch, const char *trunk)
{
    hpa_cell cell = hpa_symbol_cell(self->selection, HPA_SYMBOL_ROOT);
    uint32_t index = 0;
    if (node->kind)
        cell =
            hpa_toned(HPA_FAINT, hpa_text_cell(hpa_frameless_text(self->pool, self->tree, node)));
    else if (node->level)
        index = frame_cell(self, node, 0, &cell);
    if (index && cell.tone == HPA_PLAIN && node->is_significant)
        cell.tone = HPA_STRONG;
    add_line(table, self, node, branch, cell);
    while (index < node->frame_count) {
        index = frame_cell(self, node, index, &cell);
        add_line(table, self, NULL, trunk, cell);
    }
    /* DHAT's further figures, where they are what the profile is for. */
    const hpa_profile *profile = self->selection->profile;
    bool is_about_lifetimes = !hpa_is_trace(profile) || self->measure->metric == HPA_LIFETIME
                              || self->tree->options.only == HPA_ONLY_SHORT_LIVED;
    if (node->is_significant
        && ((hpa_has(profile, HPA_LIFETIME) && is_about_lifetimes)
            || profile->properties[HPA_PROPERTY_MILLION_TICKS]))
        add_details(table, self, node,
                    hpa_format(self->pool, "%s%s", trunk, node->children ? "│ " : "  "));
}

static hpa_table *drawing(const tree_view *self)
{
    hpa_table *table = hpa_table_new(self->pool);
    const char *trunks[DEEPEST_INDENT + 1] = {""};
    table->is_drawing = true;
    HPA_EACH (node, self->tree->entries) {
        const char *branch = "", *trunk = "";
        if (node->level > DEEPEST_INDENT) {
            /* Indenting for ever would make the output grow with the square of the depth. */
            branch = hpa_format(self->pool, "%s[%zu] ", trunks[DEEPEST_INDENT], node->level);
            trunk = hpa_format(self->pool, "%s     ", trunks[DEEPEST_INDENT]);
        } else if (node->level) {
            branch = hpa_format(self->pool, "%s%s", trunks[node->level - 1],
                                node->is_last ? "└─ " : "├─ ");
            trunk = trunks[node->level] = hpa_format(self->pool, "%s%s", trunks[node->level - 1],
                                                     node->is_last ? "   " : "│  ");
        }
        add_node(table, self, node, branch, trunk);
    }
    return table;
}

/* ---- For programs ---- */

static hpa_cell metric_cell(const tree_view *self, const hpa_tree_entry *node, hpa_metric metric)
{
    const hpa_profile *profile = self->selection->profile;
    if (!hpa_has(profile, metric))
        return (hpa_cell){0};
    hpa_stack_id record = hpa_node_record(self->tree, node);
    if (!hpa_metric_table[metric].adds_up)
        return record == HPA_NONE
                   ? (hpa_cell){0}
                   : hpa_integer_cell(self->pool, hpa_record_value(profile, record, metric));
    /* A timeline's other metrics are of other moments, with stacks that this tree may not list. */
    bool is_whole = !profile->snapshots.count || metric == self->measure->metric
                    || (!self->measure->snapshot
                        && metric == hpa_metric_of(profile, self->measure->metric)->blocks);
    return hpa_cell_if(is_whole,
                       (hpa_cell){.kind = HPA_CELL_INTEGER, .integer = node->metrics[metric]});
}

static void write_accesses(hpa_json *json, const tree_view *self, const hpa_tree_entry *node)
{
    hpa_numbers accesses = hpa_node_accesses(self->pool, self->tree, node);
    if (!accesses.count)
        return;
    hpa_json_array(json, "accesses");
    HPA_EACH (count, accesses) {
        if (*count == HPA_COUNTLESS)
            hpa_json_number(json, NULL, "null");
        else
            hpa_json_integer(json, NULL, *count);
    }
    hpa_json_end_array(json);
    hpa_release(accesses.items);
}

static void write_json(hpa_json *json, const void *context)
{
    const tree_view *self = context;
    bool *is_used = HPA_NEW(self->pool, bool, self->selection->symbols.count);
    HPA_EACH (node, self->tree->entries)
        for (uint32_t i = 0; i < node->frame_count; i++)
            is_used[node->frames[i]->id] = true;
    hpa_json_frames(json, self->selection, is_used);
    hpa_json_array(json, "nodes");
    HPA_EACH (node, self->tree->entries) {
        hpa_json_object(json, NULL);
        hpa_json_integer(json, "id", (uint64_t)(node - self->tree->entries.items));
        if (node->level)
            hpa_json_integer(json, "parent", node->parent);
        hpa_json_string(json, "kind", node->kind);
        if (node->count)
            hpa_json_integer(json, "count", node->count);
        hpa_json_bool(json, "significant", node->is_significant);
        hpa_json_array(json, "frames");
        for (uint32_t i = 0; i < node->frame_count; i++)
            hpa_json_integer(json, NULL, node->frames[i]->id);
        hpa_json_end_array(json);
        hpa_json_cell(json, "value", hpa_exact_cell(self->measure, node->value));
        hpa_json_cell(json, "margin", margin_cell(self, node));
        hpa_json_object(json, "metrics");
        for (hpa_metric metric = 0; metric < HPA_STORED_METRICS; metric++)
            hpa_json_cell(json, hpa_metric_table[metric].name, metric_cell(self, node, metric));
        if (self->measure->metric >= HPA_STORED_METRICS)
            hpa_json_cell(json, self->measure->name, hpa_exact_cell(self->measure, node->value));
        hpa_json_end_object(json);
        write_accesses(json, self, node);
        hpa_json_end_object(json);
    }
    hpa_json_end_array(json);
}

static const hpa_table *node_table(const void *context)
{
    const tree_view *self = context;
    hpa_table *table = hpa_table_new(self->pool);
    HPA_EACH (node, self->tree->entries) {
        hpa_buffer frames = {0};
        for (uint32_t i = 0; i < node->frame_count; i++)
            hpa_append_item(self->pool, &frames, self->tree->options.top_down ? " > " : " < ",
                            self->selection->symbols.items[node->frames[i]->id].name);
        hpa_begin_row(table);
        hpa_add_cell(table, "id", NULL, 0, hpa_integer_cell(self->pool, table->row_count - 1));
        hpa_add_cell(table, "parent", NULL, 0,
                     hpa_cell_if(node->level, hpa_integer_cell(self->pool, node->parent)));
        hpa_add_cell(table, "kind", NULL, 0, hpa_text_cell(node->kind));
        hpa_add_cell(table, "count", NULL, 0,
                     hpa_cell_if(node->count, hpa_integer_cell(self->pool, node->count)));
        hpa_add_cell(table, "value", NULL, 0, hpa_exact_cell(self->measure, node->value));
        if (hpa_measure_period(self->measure))
            hpa_add_cell(table, "margin", NULL, 0, margin_cell(self, node));
        for (hpa_metric metric = 0; metric < HPA_STORED_METRICS; metric++)
            if (hpa_has(self->selection->profile, metric))
                hpa_add_cell(table, hpa_metric_table[metric].name, NULL, 0,
                             metric_cell(self, node, metric));
        hpa_add_cell(table, "frames", NULL, 0,
                     hpa_text_cell(hpa_buffer_string(self->pool, &frames)));
    }
    return table;
}

static void add_blocks(hpa_document *document, const void *context)
{
    const tree_view *self = context;
    const hpa_tree_options *options = &self->tree->options;
    if (self->tree->is_empty) {
        hpa_add_paragraph(document, HPA_PLAIN, "%s", hpa_empty_tree_text(self->pool, self->tree));
        return;
    }
    hpa_add_table(document, drawing(self));
    if (options->threshold > 0 || options->only)
        hpa_add_paragraph(document, HPA_FAINT, "%s", hpa_significance_text(self->pool, self->tree));
}

hpa_document *hpa_tree_view(const hpa_input *input, const hpa_tree_result *tree)
{
    const hpa_tree_options *options = &tree->options;
    bool is_filtered = options->only != HPA_ONLY_ANY;
    tree_view *self = HPA_NEW(input->pool, tree_view, 1);
    *self = (tree_view){input->pool, input->selection, tree->measure, tree};

    hpa_document *document = hpa_start_measured(input, "tree of", self->measure);
    hpa_add_field(document->fields, "direction",
                  hpa_text_cell(options->top_down ? "top-down" : "bottom-up"));
    hpa_add_field(document->fields, "only",
                  hpa_text_cell(is_filtered ? hpa_tree_filter_names[options->only] : NULL));
    hpa_add_field(document->fields, "threshold",
                  hpa_real_cell(input->pool, options->threshold, NULL));
    document->write_json = write_json;
    document->context = self;
    document->add_blocks = add_blocks;
    document->make_data = node_table;
    return document;
}

double hpa_fitting_tree_threshold(const hpa_input *input, const hpa_measure *measure, bool top_down)
{
    enum { MOST_ROWS = 80 }; /* two screens have 90 lines, and the title and notes need some */
    static const double THRESHOLDS[] = {1, 2, 5, 10, 20, 30, 50, 75, 100};
    size_t tried = 0;
    for (size_t rows = SIZE_MAX; rows > MOST_ROWS && tried < HPA_COUNT(THRESHOLDS); tried++) {
        hpa_pool *scratch = hpa_pool_new(input->pool);
        hpa_tree_options options = {
            .top_down = top_down, .threshold = THRESHOLDS[tried], .with_metrics = true};
        rows = drawing(&(tree_view){scratch, input->selection, measure,
                                    hpa_list_tree(scratch, measure, options)})
                   ->row_count;
        hpa_pool_free(scratch);
    }
    return THRESHOLDS[tried - 1];
}
