#include "views/graph.h"

#include "api/graph.h"
#include "base/unicode.h"
#include "render/data.h"

enum { USUAL_FUNCTIONS = 60, LONGEST_DOT_LABEL = 60 };

/* The sum of the edges between two vertices of the drawing. */
typedef struct {
    hpa_symbol_id caller, callee;
    bool is_cyclic;
    uint64_t value;
    hpa_classed usage;
} drawn_edge;

typedef struct {
    hpa_pool *pool;
    const hpa_selection *selection;
    bool leaks_only;
    hpa_measure measure;
    const hpa_graph_result *graph;
    uint64_t *totals;     /* by symbol, of the functions that are shown */
    size_t shown, folded; /* of the graph's functions */
    /* Its edges, with all folded functions as one. The ids of that vertex and of ALLOC come after
     * those of the symbols. */
    HPA_VEC(drawn_edge) edges;
    hpa_symbol_id others, alloc;
} graph_view;

static hpa_measure chosen_measure(const hpa_input *input, const hpa_graph_options *options)
{
    const hpa_measure_choice *choice = &options->usage.choice;
    if (choice->metric || choice->kind != HPA_BY_METRIC)
        return hpa_measure_chosen(input->pool, input->selection, choice);
    hpa_metric metric = options->leaks_only ? HPA_END_BYTES
                        : hpa_has(input->profile, HPA_TOTAL_BYTES) && !hpa_is_dump(input->profile)
                            ? HPA_TOTAL_BYTES
                            : hpa_default_metric(input->profile, input->profile->metrics);
    return hpa_measure_metric(input->pool, input->selection,
                              options->usage.by_counts
                                      && hpa_metric_table[metric].blocks != HPA_NO_METRIC
                                  ? hpa_metric_table[metric].blocks
                                  : metric);
}

static void fold_edges(graph_view *self)
{
    bool *is_shown = HPA_NEW(self->pool, bool, self->selection->symbols.count);
    is_shown[HPA_SYMBOL_ROOT] = true;
    for (size_t i = 0; i < self->shown; i++)
        is_shown[hpa_graph_function_at(self->graph, i)->function->id] = true;
    hpa_map edge_of_pair = {0};
    const hpa_graph_entry *edge;
    for (size_t i = 0; (edge = hpa_graph_at(self->graph, i)); i++) {
        hpa_symbol_id caller = is_shown[edge->caller->id] ? edge->caller->id : self->others;
        hpa_symbol_id callee = !edge->callee                ? self->alloc
                               : is_shown[edge->callee->id] ? edge->callee->id
                                                            : self->others;
        if ((self->leaks_only && !edge->value)
            || (caller == self->others && callee == self->others))
            continue;
        uint32_t id = hpa_map_put(self->pool, &edge_of_pair, hpa_pair(caller, callee),
                                  (uint32_t)self->edges.count);
        if (id == self->edges.count)
            HPA_PUSH(self->pool, self->edges, (drawn_edge){.caller = caller, .callee = callee});
        drawn_edge *sum = &self->edges.items[id];
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a known id is an earlier edge's. */
        sum->is_cyclic = sum->is_cyclic || edge->is_cyclic;
        sum->value = hpa_add(self->pool, sum->value, edge->value);
        hpa_add_classed(&sum->usage, &edge->volume);
    }
}

static graph_view *graph_view_new(const hpa_input *input, const hpa_graph_options *options)
{
    graph_view *self = HPA_NEW(input->pool, graph_view, 1);
    hpa_symbol_id symbols = (hpa_symbol_id)input->selection->symbols.count;
    *self = (graph_view){.pool = input->pool,
                         .selection = input->selection,
                         .leaks_only = options->leaks_only,
                         .measure = chosen_measure(input, options),
                         .others = symbols,
                         .alloc = symbols + 1};
    self->graph = hpa_list_graph(&self->measure);
    self->totals = HPA_NEW(input->pool, uint64_t, symbols);
    hpa_cutoff cutoff = hpa_cutoff_of(options->usage.limits, 0, USUAL_FUNCTIONS);
    const hpa_call *function;
    for (size_t i = 0; (function = hpa_graph_function_at(self->graph, i)); i++) {
        uint64_t total = self->totals[function->function->id] = function->value;
        if (options->leaks_only && !total)
            break;
        *(hpa_makes_the_cut(cutoff, self->shown, total, self->measure.total) ? &self->shown
                                                                             : &self->folded) += 1;
    }
    fold_edges(self);
    return self;
}

static hpa_cell vertex_cell(const graph_view *self, hpa_symbol_id id)
{
    if (id == self->others)
        return hpa_remainder_cell(self->pool, self->folded, "function");
    if (id == self->alloc || id == HPA_SYMBOL_ROOT)
        return hpa_toned(HPA_FAINT, hpa_text_cell(id == self->alloc ? "ALLOC" : "START"));
    return hpa_symbol_cell(self->selection, id);
}

/* ---- For programs ---- */

static const hpa_table *edge_table(const void *context)
{
    const graph_view *self = context;
    hpa_table *table = hpa_table_new(self->pool);
    for (size_t i = 0; i < HPA_MAX(self->edges.count, 1); i++) {
        const drawn_edge *edge = self->edges.count ? &self->edges.items[i] : &(drawn_edge){0};
        hpa_begin_row(table);
        hpa_add_cell(table, "caller", NULL, 0, vertex_cell(self, edge->caller));
        hpa_add_cell(table, "callee", NULL, 0, vertex_cell(self, edge->callee));
        hpa_add_cell(table, "caller-id", NULL, 0, hpa_integer_cell(self->pool, edge->caller));
        hpa_add_cell(table, "callee-id", NULL, 0, hpa_integer_cell(self->pool, edge->callee));
        hpa_add_cell(table, "cyclic", NULL, 0, hpa_flag_cell(edge->is_cyclic, NULL));
        hpa_add_cell(table, "value", NULL, 0, hpa_exact_cell(&self->measure, edge->value));
        for (hpa_metric metric = 0; metric < HPA_STORED_METRICS; metric++)
            if (HPA_USAGE_METRICS & HPA_BIT(metric))
                hpa_add_usage_cell(table, self->selection, hpa_usage_of(edge->usage.all), metric,
                                   NULL);
        hpa_add_class_data(table, self->selection, &edge->usage);
    }
    if (!self->edges.count)
        hpa_drop_rows(table);
    return table;
}

static void write_json(hpa_json *json, const void *context)
{
    const graph_view *self = context;
    hpa_json_array(json, "functions");
    for (size_t i = 0; i < self->shown; i++) {
        hpa_symbol_id id = hpa_graph_function_at(self->graph, i)->function->id;
        hpa_json_object(json, NULL);
        hpa_json_symbol(json, self->selection, id);
        hpa_json_cell(json, "total", hpa_exact_cell(&self->measure, self->totals[id]));
        hpa_json_end_object(json);
    }
    hpa_json_end_array(json);
}

/* ---- For people ---- */

/* Without an edge, a function's own line, or a blank one. */
static void add_line(hpa_table *table, const graph_view *self, const drawn_edge *edge,
                     hpa_cell value, hpa_cell name)
{
    static const hpa_metric BYTES[] = {HPA_TOTAL_BYTES, HPA_END_BYTES};
    const hpa_classed *usage = edge ? &edge->usage : &(hpa_classed){0};
    hpa_begin_row(table);
    bool is_in_usage = self->measure.metric < HPA_STORED_METRICS
                       && (HPA_USAGE_METRICS & HPA_BIT(self->measure.metric));
    if (!is_in_usage)
        hpa_add_cell(table, NULL, hpa_measure_title(&self->measure), HPA_RIGHT, value);
    for (size_t i = 0; i < HPA_COUNT(BYTES); i++) {
        hpa_metric metric =
            self->measure.dimension == HPA_IN_BLOCKS ? hpa_metric_table[BYTES[i]].blocks : BYTES[i];
        if (!hpa_has(self->selection->profile, metric))
            continue;
        hpa_add_cell(
            table, NULL, hpa_usage_title(self->selection->profile, BYTES[i]), HPA_RIGHT,
            metric == self->measure.metric
                ? value
                : hpa_cell_if(edge,
                              hpa_integer_cell(self->pool,
                                               hpa_usage_value(hpa_usage_of(usage->all), metric))));
        hpa_add_class_shares(table, self->selection, usage, hpa_usage_of(usage->all), metric);
    }
    hpa_add_cell(table, NULL, "", 0, hpa_text_cell(edge && edge->is_cyclic ? "(*)" : NULL));
    hpa_add_cell(table, NULL, "Function (← called from, → calls)", HPA_NAMES, name);
}

static hpa_table *function_table(const graph_view *self)
{
    /* For each vertex, its incoming and then its outgoing edges. */
    hpa_ids *edges_at = HPA_NEW(self->pool, hpa_ids, ((size_t)self->alloc + 1) * 2);
    for (uint32_t id = 0; id < self->edges.count; id++) {
        HPA_PUSH(self->pool, edges_at[(size_t)self->edges.items[id].callee * 2], id);
        HPA_PUSH(self->pool, edges_at[(size_t)self->edges.items[id].caller * 2 + 1], id);
    }
    hpa_table *table = hpa_table_new(self->pool);
    for (size_t i = 0; i < self->shown; i++) {
        hpa_symbol_id function = hpa_graph_function_at(self->graph, i)->function->id;
        if (i)
            add_line(table, self, NULL, (hpa_cell){0}, (hpa_cell){0});
        add_line(table, self, NULL,
                 hpa_toned(HPA_STRONG, hpa_exact_cell(&self->measure, self->totals[function])),
                 hpa_toned(HPA_STRONG, vertex_cell(self, function)));
        for (size_t is_outgoing = 0; is_outgoing < 2; is_outgoing++) {
            HPA_EACH (id, edges_at[(size_t)function * 2 + is_outgoing]) {
                const drawn_edge *edge = &self->edges.items[*id];
                hpa_cell name = vertex_cell(self, is_outgoing ? edge->callee : edge->caller);
                name.guide = is_outgoing ? "  → " : "  ← ";
                add_line(table, self, edge, hpa_exact_cell(&self->measure, edge->value), name);
            }
        }
    }
    return table;
}

static void add_blocks(hpa_document *document, const void *context)
{
    const graph_view *self = context;
    hpa_add_class_legend(document, self->selection, "that edge");
    hpa_add_table(document, function_table(self));
    hpa_add_paragraph(document, HPA_FAINT,
                      "(*) marks an edge in a cycle; a block counts once for each function.%s",
                      self->folded ? hpa_format(self->pool, " %s 0 shows every function.",
                                                hpa_option_name(self->pool, "threshold"))
                                   : "");
}

hpa_document *hpa_graph_view(const hpa_input *input, const hpa_graph_options *options)
{
    graph_view *self = graph_view_new(input, options);
    hpa_document *document = hpa_start_measured(input, "call graph of", &self->measure);
    hpa_add_class_fields(document, input->profile);
    document->write_json = write_json;
    document->context = self;
    document->data_key = "edges";
    document->add_blocks = add_blocks;
    document->make_data = edge_table;
    return document;
}

/* ---- Graphviz ---- */

static void put_dot_label(hpa_output *output, const graph_view *self, const char *raw)
{
    const char *text = hpa_printable(output->pool, raw);
    if (!self->selection->options.full_names)
        text = hpa_clip(output->pool, text, LONGEST_DOT_LABEL, true);
    /* Graphviz also decodes entities in plain labels. */
    for (const char *at = text; *at; at++)
        hpa_write(output, *at == '&'    ? hpa_text_of("&amp;")
                          : *at == '"'  ? hpa_text_of("\\\"")
                          : *at == '\\' ? hpa_text_of("\\\\")
                                        : (hpa_text){at, 1});
}

static void put_dot_vertex(hpa_output *output, const graph_view *self, hpa_symbol_id id,
                           bool is_function)
{
    hpa_print(output, "    n%" PRIu32 " [label=\"", id);
    put_dot_label(output, self, vertex_cell(self, id).text);
    hpa_put(output, is_function ? "\\n" : "");
    if (is_function)
        put_dot_label(output, self, hpa_rounded_cell(&self->measure, self->totals[id]).text);
    hpa_put(output, is_function ? "\"];\n" : "\", shape=ellipse, fillcolor=white];\n");
}

void hpa_write_graph_dot(hpa_output *output, const hpa_input *input,
                         const hpa_graph_options *options)
{
    graph_view *self = graph_view_new(input, options);
    hpa_put(output, "digraph calls {\n    node [shape=box, style=\"rounded,filled\", "
                    "fillcolor=\"#e8f0fb\", fontname=\"sans-serif\"];\n"
                    "    edge [fontname=\"sans-serif\", fontsize=10, color=\"#555555\"];\n");
    if (hpa_is_sampled(input->profile))
        hpa_put(output, "    label=\"Figures are " HPA_ESTIMATED ".\";\n");
    put_dot_vertex(output, self, HPA_SYMBOL_ROOT, false);
    for (size_t i = 0; i < self->shown; i++)
        put_dot_vertex(output, self, hpa_graph_function_at(self->graph, i)->function->id, true);
    if (self->folded)
        put_dot_vertex(output, self, self->others, false);
    put_dot_vertex(output, self, self->alloc, false);
    HPA_EACH (edge, self->edges) {
        hpa_print(output, "    n%" PRIu32 " -> n%" PRIu32 " [label=\" %s", edge->caller,
                  edge->callee, hpa_exact_cell(&self->measure, edge->value).text);
        if (self->measure.metric == HPA_TOTAL_BYTES && edge->usage.all.end_bytes)
            hpa_print(output, "\\n %s %s", hpa_grouped(self->pool, edge->usage.all.end_bytes),
                      hpa_live_word(input->profile));
        hpa_print(output, "\", penwidth=%.1f%s];\n",
                  1 + 4 * HPA_MIN(hpa_ratio(edge->value, self->measure.total), 1),
                  edge->is_cyclic ? ", style=dotted" : "");
    }
    hpa_put(output, "}\n");
}
