#include "views/leaks.h"

#include "analysis/leaks.h"
#include "views/cause_cells.h"

enum { USUAL_ROWS = 50, USUAL_DEPTH = 1 };

typedef struct {
    const hpa_selection *selection;
    hpa_table *table;
    hpa_metric order;
    uint64_t total; /* with what is suppressed */
    bool *is_used;
    bool lists_frames;
} leaks_view;

static void add_figures(const leaks_view *self, hpa_usage usage, double variance)
{
    const hpa_selection *selection = self->selection;
    hpa_table *table = self->table;
    bool knows_allocated =
        hpa_has(selection->profile, HPA_TOTAL_BYTES) && (usage.total_bytes || usage.total_blocks);
    hpa_begin_row(table);
    double part = hpa_ratio(hpa_usage_value(usage, self->order), self->total);
    hpa_add_cell(table, NULL, "Share", HPA_RIGHT,
                 hpa_ratio_cell(part, hpa_format(table->pool, "%.2f%%", 100 * part)));
    for (int in_blocks = 0; in_blocks < 2; in_blocks++) {
        hpa_metric unfreed = in_blocks ? HPA_END_BLOCKS : HPA_END_BYTES,
                   allocated = in_blocks ? HPA_TOTAL_BLOCKS : HPA_TOTAL_BYTES;
        double percent =
            100 * hpa_ratio(hpa_usage_value(usage, unfreed), hpa_usage_value(usage, allocated));
        hpa_add_usage_cell(table, selection, usage, unfreed,
                           in_blocks ? "Blocks" : hpa_usage_title(selection->profile, unfreed));
        if (unfreed == self->order)
            hpa_add_margin_cell(table, selection->profile, "margin", "Margin",
                                hpa_usage_value(usage, unfreed), variance);
        hpa_add_cell(table, NULL, "%", HPA_RIGHT | HPA_OPTIONAL,
                     hpa_cell_if(knows_allocated && hpa_has(selection->profile, allocated),
                                 hpa_toned(HPA_FAINT,
                                           hpa_figure_cell(percent, hpa_format(table->pool, "%.2f",
                                                                               percent)))));
        hpa_set_long_title(table, in_blocks ? "% of its blocks" : "% of its bytes");
    }
    hpa_add_cell(table, "total-bytes", "Allocated", HPA_RIGHT,
                 hpa_cell_if(knows_allocated, hpa_integer_cell(table->pool, usage.total_bytes)));
    hpa_set_long_title(table, "Allocated (B)");
    hpa_add_cell(table, "total-blocks", "Blocks", HPA_RIGHT,
                 hpa_cell_if(knows_allocated && hpa_has(selection->profile, HPA_TOTAL_BLOCKS),
                             hpa_integer_cell(table->pool, usage.total_blocks)));
    hpa_set_long_title(table, "Allocated blocks");
}

typedef struct {
    hpa_cell name, frames;
    const char *kind;
    size_t folded;
    hpa_cause cause;
} stack_cells;

static void add_stack(const leaks_view *self, stack_cells cells)
{
    hpa_table *table = self->table;
    hpa_add_cell(table, "stack", "Stack", HPA_NAMES, cells.name);
    hpa_add_cell(table, "frames", NULL, HPA_JSON_ONLY,
                 cells.frames.kind ? cells.frames : hpa_list_cell(table->pool, NULL, 0));
    hpa_add_cell(table, "kind", NULL, 0, hpa_text_cell(cells.kind));
    hpa_add_cell(table, "count", NULL, 0,
                 hpa_cell_if(cells.folded, hpa_integer_cell(table->pool, cells.folded)));
    hpa_add_line_cells(table, &cells.cause);
    hpa_add_type_cells(table, &cells.cause);
    hpa_add_cell(table, "called-from", "Mostly called from",
                 HPA_CLIPPABLE | HPA_ASIDE | HPA_JSON_ONLY,
                 hpa_called_from_cell(table->pool, &cells.cause));
    hpa_add_spread_cell(table, "callers", cells.cause.callers);
}

static void add_leak(const leaks_view *self, hpa_leak *leak)
{
    const hpa_selection *selection = self->selection;
    hpa_pool *pool = self->table->pool;
    hpa_numbers ids = {0};
    hpa_buffer names = {0};
    hpa_describe_leak(pool, selection, leak);
    for (uint32_t level = 0; level < leak->depth; level++) {
        hpa_symbol_id id = hpa_symbol_at(selection, leak->row, level);
        self->is_used[id] = true;
        HPA_PUSH(pool, ids, id);
        hpa_append_item(pool, &names, " < ", selection->symbols.items[id].name);
    }
    for (uint32_t level = 0; level < (self->lists_frames ? leak->depth : 1); level++) {
        hpa_symbol_id id = hpa_symbol_at(selection, leak->row, level);
        stack_cells cells = {.name = hpa_symbol_cell(selection, id),
                             .cause = {.frame = leak->places[level]}};
        if (level) {
            size_t first = self->table->cells.count;
            add_figures(self, (hpa_usage){0}, 0);
            memset(self->table->cells.items + first, 0,
                   (self->table->cells.count - first) * sizeof(hpa_cell));
            cells.name.guide = "  < ";
        } else {
            add_figures(self, leak->usage, leak->variance);
            cells.name.data = hpa_buffer_string(pool, &names);
            cells.frames = hpa_list_cell(pool, ids.items, ids.count);
            cells.kind = hpa_symbol_kind_name(selection->symbols.items[id].kind);
            cells.cause = leak->cause;
            if (selection->options.by == HPA_BY_TYPE)
                cells.cause.type = NULL;
            if (leak->depth > 1) {
                cells.cause.called_from = NULL;
                cells.cause.callers = 0;
            }
        }
        add_stack(self, cells);
    }
    hpa_release(ids.items);
}

static void write_json(hpa_json *json, const void *context)
{
    const leaks_view *self = context;
    hpa_json_frames(json, self->selection, self->is_used);
}

hpa_document *hpa_leaks_view(const hpa_input *input, const hpa_leaks_options *options)
{
    hpa_pool *pool = input->pool;
    if (hpa_has(input->profile, HPA_LAST_BYTES) && !hpa_has(input->profile, HPA_END_BYTES))
        hpa_fail(pool, HPA_UNSUPPORTED,
                 "Massif's last snapshot is not taken at the exit, so it cannot tell leaks; record "
                 "with %s",
                 hpa_metric_table[HPA_END_BYTES].recorded_by);
    hpa_require_metric(pool, input->profile, HPA_END_BYTES);
    bool by_counts =
        hpa_metric_table[hpa_usage_order(input, &options->usage, HPA_END_BYTES, "leaks")].dimension
        == HPA_IN_BLOCKS;
    const hpa_selection *selection = input->selection;
    hpa_usage suppressed = {.end_bytes = selection->suppressed_bytes,
                            .end_blocks = selection->suppressed_blocks},
              rest = {0};
    /* What the profiler suppressed has no stacks, so no filter can select it. */
    if (!selection->is_filtered)
        hpa_add_usage(pool, &suppressed,
                      (hpa_usage){.end_bytes = input->profile->facts[HPA_FACT_SUPPRESSED_BYTES],
                                  .end_blocks = input->profile->facts[HPA_FACT_SUPPRESSED_BLOCKS]});
    leaks_view *self = HPA_NEW(pool, leaks_view, 1);
    *self = (leaks_view){.selection = selection,
                         .table = hpa_table_new(pool),
                         .order = by_counts ? HPA_END_BLOCKS : HPA_END_BYTES,
                         .is_used = HPA_NEW(pool, bool, selection->symbols.count),
                         .lists_frames = options->lists_frames};
    self->total =
        hpa_add(pool, selection->totals[self->order], hpa_usage_value(suppressed, self->order));
    add_figures(self, rest, 0);
    add_stack(self, (stack_cells){0});
    hpa_drop_rows(self->table);

    hpa_leaks leaks =
        hpa_leaks_of(selection->pool, selection,
                     options->is_by_stack ? selection->options.depth : USUAL_DEPTH, by_counts);
    hpa_cutoff cutoff = hpa_cutoff_of(options->usage.limits, 0, USUAL_ROWS);
    size_t shown = 0;
    while (shown < leaks.count
           && hpa_makes_the_cut(
               cutoff, shown, hpa_usage_value(leaks.items[shown].usage, self->order), self->total))
        add_leak(self, &leaks.items[shown++]);
    double rest_variance = 0;
    for (size_t i = shown; i < leaks.count; i++) {
        hpa_add_usage(pool, &rest, leaks.items[i].usage);
        rest_variance += leaks.items[i].variance;
    }
    if (shown < leaks.count) {
        add_figures(self, rest, rest_variance);
        add_stack(self,
                  (stack_cells){.name = hpa_remainder_cell(pool, leaks.count - shown, "stack"),
                                .kind = "remainder",
                                .folded = leaks.count - shown});
    }
    if (suppressed.end_bytes || suppressed.end_blocks) {
        add_figures(self, suppressed,
                    hpa_sampling_variance(selection->profile, HPA_NONE, self->order,
                                          hpa_usage_value(suppressed, self->order)));
        hpa_cell name = hpa_toned(HPA_FAINT, hpa_text_cell("(suppressed)"));
        name.role = HPA_IS_REMAINDER;
        add_stack(self, (stack_cells){.name = name, .kind = "suppressed"});
    }

    bool is_dump = hpa_is_dump(input->profile);
    hpa_document *document =
        hpa_start_named(input, is_dump ? "at the dump" : "leaks", hpa_usage_text(selection));
    hpa_add_usage_fields(document, selection);
    hpa_add_field(document->fields, "suppressed-bytes",
                  hpa_cell_if(suppressed.end_bytes, hpa_integer_cell(pool, suppressed.end_bytes)));
    hpa_add_table(document, self->table);
    if (is_dump && self->table->row_count)
        hpa_add_paragraph(document, HPA_PLAIN,
                          "Memory in use at a dump need not be a leak; `growth` on several dumps "
                          "of one process tells what keeps rising.");
    if (is_dump && !self->table->row_count)
        hpa_add_paragraph(document, HPA_PLAIN, "The dump shows nothing in use.");
    else if (!self->table->row_count)
        hpa_add_paragraph(document, HPA_GOOD, "Nothing was left unfreed.");
    else
        hpa_add_paragraph(document, HPA_FAINT,
                          "%s%s N tells stacks apart by N frames, and 0 by all.",
                          hpa_has(selection->profile, HPA_TOTAL_BYTES)
                              ? "Each % is of what that stack allocated. "
                              : "",
                          hpa_option_name(pool, "depth"));
    document->data = self->table;
    document->data_key = "leaks";
    document->write_json = write_json;
    document->context = self;
    return document;
}
