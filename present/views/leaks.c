#include "views/leaks.h"

#include "api/leaks.h"
#include "views/cause_cells.h"

enum { USUAL_ROWS = 50 };

typedef struct {
    const hpa_selection *selection;
    hpa_table *table;
    hpa_metric order;
    uint64_t total; /* without what is suppressed, as in every other table */
    bool *is_used;
    bool lists_frames;
} leaks_view;

static void add_figures(const leaks_view *self, hpa_usage usage, double margin, bool has_share)
{
    const hpa_selection *selection = self->selection;
    hpa_table *table = self->table;
    bool knows_allocated =
        hpa_has(selection->profile, HPA_TOTAL_BYTES) && (usage.total_bytes || usage.total_blocks);
    hpa_begin_row(table);
    double part = hpa_ratio(hpa_usage_value(usage, self->order), self->total);
    hpa_add_cell(table, NULL, "Share", HPA_RIGHT,
                 hpa_cell_if(has_share,
                             hpa_ratio_cell(part, hpa_format(table->pool, "%.2f%%", 100 * part))));
    for (int in_blocks = 0; in_blocks < 2; in_blocks++) {
        hpa_metric unfreed = in_blocks ? HPA_END_BLOCKS : HPA_END_BYTES,
                   allocated = in_blocks ? HPA_TOTAL_BLOCKS : HPA_TOTAL_BYTES;
        double percent =
            100 * hpa_ratio(hpa_usage_value(usage, unfreed), hpa_usage_value(usage, allocated));
        hpa_add_usage_cell(table, selection, usage, unfreed,
                           in_blocks ? "Blocks" : hpa_usage_title(selection->profile, unfreed));
        if (unfreed == self->order)
            hpa_add_plus_minus_cell(table, selection->profile, "margin", "Margin",
                                    hpa_usage_value(usage, unfreed), margin);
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
    hpa_site_cause cause;
    uint64_t direct_bytes, indirect_bytes;
} stack_cells;

static void add_stack(const leaks_view *self, stack_cells cells)
{
    hpa_table *table = self->table;
    hpa_add_cell(
        table, "direct-bytes", "Direct", HPA_RIGHT | HPA_JSON_ONLY,
        hpa_cell_if(cells.direct_bytes, hpa_integer_cell(table->pool, cells.direct_bytes)));
    hpa_set_long_title(table, "Lost directly (B)");
    hpa_add_cell(
        table, "indirect-bytes", "Indirect", HPA_RIGHT | HPA_JSON_ONLY,
        hpa_cell_if(cells.indirect_bytes, hpa_integer_cell(table->pool, cells.indirect_bytes)));
    hpa_set_long_title(table, "Lost indirectly (B)");
    hpa_add_cell(table, "stack", "Stack", HPA_NAMES, cells.name);
    hpa_add_cell(table, "frames", NULL, HPA_JSON_ONLY,
                 cells.frames.kind ? cells.frames : hpa_list_cell(table->pool, NULL, 0));
    hpa_add_cell(table, "kind", NULL, 0, hpa_text_cell(cells.kind));
    hpa_add_cell(table, "count", NULL, 0,
                 hpa_cell_if(cells.folded, hpa_integer_cell(table->pool, cells.folded)));
    hpa_add_line_cells(table, &cells.cause);
    /* The line is that of the direct leak, so "Mostly indirect leak" beside it would mislead. */
    size_t main_type = table->cells.count;
    hpa_add_type_cells(table, &cells.cause);
    if (cells.direct_bytes && cells.indirect_bytes)
        table->cells.items[main_type].text = NULL;
    hpa_add_cell(table, "called-from", "Mostly called from",
                 HPA_CLIPPABLE | HPA_ASIDE | HPA_JSON_ONLY,
                 hpa_called_from_cell(table->pool, &cells.cause));
    hpa_add_spread_cell(table, "callers", cells.cause.callers);
}

static void add_leak(const leaks_view *self, const hpa_leak_entry *leak)
{
    const hpa_selection *selection = self->selection;
    hpa_pool *pool = self->table->pool;
    hpa_numbers ids = {0};
    hpa_buffer names = {0};
    for (uint32_t level = 0; level < leak->depth; level++) {
        hpa_symbol_id id = leak->frames[level]->id;
        self->is_used[id] = true;
        HPA_PUSH(pool, ids, id);
        hpa_append_item(pool, &names, " < ", leak->frames[level]->name);
    }
    for (uint32_t level = 0; level < (self->lists_frames ? leak->depth : 1); level++) {
        hpa_symbol_id id = leak->frames[level]->id;
        stack_cells cells = {.name = hpa_symbol_cell(selection, id),
                             .cause = {.file = leak->places[level]->file,
                                       .module = leak->places[level]->module,
                                       .line = leak->places[level]->line}};
        if (level) {
            size_t first = self->table->cells.count;
            add_figures(self, (hpa_usage){0}, 0, false);
            memset(self->table->cells.items + first, 0,
                   (self->table->cells.count - first) * sizeof(hpa_cell));
            cells.name.guide = "  < ";
        } else {
            add_figures(self, hpa_usage_of(leak->volume), leak->margin, true);
            cells.name.data = hpa_buffer_string(pool, &names);
            cells.frames = hpa_list_cell(pool, ids.items, ids.count);
            cells.kind = leak->frames[0]->kind;
            cells.cause = *leak->cause;
            cells.direct_bytes = leak->direct_bytes;
            cells.indirect_bytes = leak->indirect_bytes;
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

/* The row of the remainder, or of what is suppressed. */
static void add_sum(const leaks_view *self, const hpa_leak_entry *sum)
{
    hpa_cell name = sum->count ? hpa_remainder_cell(self->table->pool, sum->count, "stack")
                               : hpa_toned(HPA_FAINT, hpa_text_cell("(suppressed)"));
    name.role = HPA_IS_REMAINDER;
    add_figures(self, hpa_usage_of(sum->volume), sum->margin, sum->count > 0);
    add_stack(self, (stack_cells){.name = name,
                                  .kind = sum->kind,
                                  .folded = sum->count,
                                  .direct_bytes = sum->direct_bytes,
                                  .indirect_bytes = sum->indirect_bytes});
}

/* The totals by kind, for the report of a leak checker. */
static void add_kinds(hpa_document *document, uint64_t direct, uint64_t indirect, uint64_t others)
{
    hpa_pool *pool = document->pool;
    if (!direct && !indirect)
        return;
    hpa_cell cells[] = {hpa_integer_cell(pool, direct), hpa_integer_cell(pool, indirect)};
    hpa_add_field(document->fields, "direct-bytes", cells[0]);
    hpa_add_field(document->fields, "indirect-bytes", cells[1]);
    hpa_buffer text = {0};
    hpa_append_format(pool, &text, "%s B leak directly: nothing points to them.", cells[0].text);
    if (indirect)
        hpa_append_format(pool, &text,
                          " %s B leak indirectly: only lost blocks point to them, so fix the "
                          "direct leaks first.",
                          cells[1].text);
    if (others)
        hpa_append_format(pool, &text, " The other %s B are not known to be lost.",
                          hpa_integer_cell(pool, others).text);
    hpa_add_paragraph(document, HPA_PLAIN, "%s", hpa_buffer_string(pool, &text));
}

static void write_json(hpa_json *json, const void *context)
{
    const leaks_view *self = context;
    hpa_json_frames(json, self->selection, self->is_used);
}

hpa_document *hpa_leaks_view(const hpa_input *input, const hpa_leaks_options *options)
{
    hpa_pool *pool = input->pool;
    hpa_require_leaks(pool, input->profile);
    bool by_counts =
        hpa_metric_table[hpa_usage_order(input, &options->usage, HPA_END_BYTES, "leaks")].dimension
        == HPA_IN_BLOCKS;
    const hpa_selection *selection = input->selection;
    const hpa_leaks_result *leaks =
        hpa_list_leaks(pool, selection, options->is_by_stack, by_counts,
                       hpa_cutoff_of(options->usage.limits, 0, USUAL_ROWS));
    leaks_view *self = HPA_NEW(pool, leaks_view, 1);
    *self = (leaks_view){.selection = selection,
                         .table = hpa_table_new(pool),
                         .order = by_counts ? HPA_END_BLOCKS : HPA_END_BYTES,
                         .total = leaks->total,
                         .is_used = HPA_NEW(pool, bool, selection->symbols.count),
                         .lists_frames = options->lists_frames};
    uint64_t suppressed = 0, direct = 0, indirect = 0;
    const hpa_leak_entry *leak;
    for (size_t i = 0; (leak = hpa_leaks_at(leaks, i)); i++) {
        if (leak->kind)
            add_sum(self, leak);
        else
            add_leak(self, leak);
        direct += leak->direct_bytes;
        indirect += leak->indirect_bytes;
        if (hpa_same(leak->kind, "suppressed"))
            suppressed = leak->volume.end_bytes;
    }
    if (!self->table->row_count) {
        add_sum(self, &(hpa_leak_entry){0});
        hpa_drop_rows(self->table);
    }

    bool is_dump = hpa_is_dump(input->profile);
    hpa_document *document =
        hpa_start_named(input, is_dump ? "at the dump" : "leaks", hpa_usage_text(selection));
    hpa_add_usage_fields(document, selection);
    hpa_add_field(document->fields, "suppressed-bytes",
                  hpa_cell_if(suppressed, hpa_integer_cell(pool, suppressed)));
    hpa_add_table(document, self->table);
    add_kinds(document, direct, indirect, selection->totals[HPA_END_BYTES] - direct - indirect);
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
