#include "views/blame.h"

#include "render/data.h"
#include "views/asked_function.h"
#include "views/blame_function.h"
#include "views/blame_rows.h"

enum { USUAL_FUNCTIONS = 20, USUAL_THRESHOLD = 1, USUAL_NEIGHBOURS = 8 };

typedef struct {
    const hpa_selection *selection;
    const hpa_blame_result *result;
    const hpa_measure *measure;
    bool is_estimate;
    bool *is_shown;
    size_t most_neighbours;
    hpa_blame_table *rows;
    hpa_blame_row rest; /* the functions that are not shown */
} blame_view;

static hpa_cell blocks_cell(const blame_view *self, const hpa_amount *amount)
{
    return amount && self->measure->blocks ? hpa_integer_cell(self->selection->pool, amount->blocks)
                                           : (hpa_cell){0};
}

static hpa_cell value_cell(const blame_view *self, const hpa_amount *amount)
{
    return amount ? hpa_exact_cell(self->measure, amount->value) : (hpa_cell){0};
}

static hpa_cell margin_cell(const blame_view *self, uint64_t value, double margin)
{
    return hpa_cell_if(self->is_estimate,
                       hpa_plus_minus_cell(self->selection->pool, value, margin));
}

typedef struct {
    const char *relation;
    hpa_symbol_id function; /* whose group of rows this is */
    hpa_cell name;
    const hpa_symbol *symbol;
    const hpa_amount *total, *own;
    const hpa_blame_entry *entry; /* only in the row of the function itself */
} table_row;

static void add_row(hpa_table *table, const blame_view *self, table_row row)
{
    hpa_pool *pool = table->pool;
    bool is_function = row.own != NULL;
    hpa_tone tone = is_function ? HPA_STRONG : HPA_PLAIN;
    hpa_frame place = row.symbol ? hpa_symbol_place(row.symbol) : (hpa_frame){0};
    hpa_begin_row(table);
    hpa_add_cell(table, "function-id", NULL, 0, hpa_integer_cell(pool, row.function));
    hpa_add_cell(table, "relation", NULL, 0, hpa_text_cell(row.relation));
    hpa_add_cell(table, NULL, "Share", HPA_RIGHT,
                 row.total
                     ? hpa_toned(tone, hpa_share_cell(pool, row.total->value, self->measure->total))
                     : (hpa_cell){0});
    hpa_add_cell(table, "total", "Total", HPA_RIGHT, hpa_toned(tone, value_cell(self, row.total)));
    if (self->is_estimate)
        hpa_add_cell(table, "total-margin", "Margin", HPA_RIGHT,
                     row.entry ? margin_cell(self, row.entry->total, row.entry->total_margin)
                               : (hpa_cell){0});
    hpa_add_cell(table, "total-blocks", "Blocks", HPA_RIGHT | HPA_OPTIONAL,
                 blocks_cell(self, row.total));
    hpa_add_cell(table, "self", "Self", HPA_RIGHT, value_cell(self, row.own));
    if (self->is_estimate)
        hpa_add_cell(table, "self-margin", "Margin", HPA_RIGHT | HPA_OPTIONAL,
                     row.entry ? margin_cell(self, row.entry->self, row.entry->self_margin)
                               : (hpa_cell){0});
    hpa_add_cell(table, "self-blocks", "Own blocks", HPA_RIGHT | HPA_OPTIONAL,
                 blocks_cell(self, row.own));
    hpa_add_cell(table, "id", NULL, 0,
                 hpa_cell_if(row.symbol, hpa_integer_cell(pool, row.name.link)));
    hpa_add_cell(table, "name", "Function (← called from, → calls)", HPA_NAMES,
                 is_function ? hpa_toned(HPA_STRONG, row.name) : row.name);
    hpa_add_cell(table, "kind", NULL, 0,
                 hpa_text_cell(row.symbol ? hpa_symbol_kind_name(row.symbol->kind) : "remainder"));
    hpa_add_place_cells(table, is_function ? &place : NULL);
}

static void add_relatives(hpa_table *table, const blame_view *self, hpa_symbol_id function,
                          bool are_ancestors)
{
    hpa_blame_side side =
        hpa_blame_side_of(self->rows, function, are_ancestors, self->most_neighbours);
    for (size_t i = 0; i < side.named + (side.rest.folded > 0); i++) {
        const hpa_blame_row *row = i < side.named ? &side.rows[i] : &side.rest;
        hpa_cell name = row->folded ? hpa_remainder_cell(table->pool, row->folded,
                                                         are_ancestors ? "caller" : "callee")
                                    : hpa_symbol_cell(self->selection, row->symbol);
        name.guide = are_ancestors ? "  ← " : "  → ";
        add_row(table, self,
                (table_row){are_ancestors ? "ancestor" : "descendant", function, name,
                            row->folded ? NULL : &self->selection->symbols.items[row->symbol],
                            row->amounts, NULL, NULL});
    }
}

static hpa_table *blame_table(const blame_view *self, bool is_spaced)
{
    hpa_table *table = hpa_table_new(self->selection->pool);
    const hpa_blame_entry *entry;
    for (size_t i = 0; (entry = hpa_blame_at(self->result, i)); i++) {
        hpa_symbol_id id = entry->function->id;
        hpa_amount total = hpa_total_of(entry), own = hpa_self_of(entry);
        if (!self->is_shown[id])
            continue;
        if (is_spaced && table->row_count)
            add_row(table, self, (table_row){0});
        add_row(table, self,
                (table_row){"function", id, hpa_symbol_cell(self->selection, id),
                            &self->selection->symbols.items[id], &total, &own, entry});
        add_relatives(table, self, id, true);
        add_relatives(table, self, id, false);
    }
    if (self->rest.folded && is_spaced)
        add_row(table, self, (table_row){0});
    if (self->rest.folded)
        add_row(table, self,
                (table_row){"function", (hpa_symbol_id)self->selection->symbols.count,
                            hpa_remainder_cell(table->pool, self->rest.folded, "function"), NULL,
                            NULL, self->rest.amounts, NULL});
    return table;
}

static void write_remainder(hpa_json *json, const blame_view *self, size_t count)
{
    hpa_json_integer(json, "id", self->selection->symbols.count);
    hpa_json_cell(json, "name", hpa_remainder_cell(self->selection->pool, count, "function"));
    hpa_json_string(json, "kind", "remainder");
    hpa_json_integer(json, "count", count);
}

static void write_relatives(hpa_json *json, const blame_view *self, const char *key,
                            hpa_blame_side side)
{
    hpa_json_array(json, key);
    for (size_t i = 0; i < side.named + (side.rest.folded > 0); i++) {
        const hpa_blame_row *row = i < side.named ? &side.rows[i] : &side.rest;
        const hpa_symbol *symbol = &self->selection->symbols.items[row->symbol];
        hpa_json_object(json, NULL);
        if (row->folded) {
            write_remainder(json, self, row->folded);
        } else {
            hpa_json_integer(json, "id", row->symbol);
            hpa_json_string(json, "name", symbol->name);
            hpa_json_string(json, "kind", hpa_symbol_kind_name(symbol->kind));
        }
        hpa_json_cell(json, "value", value_cell(self, row->amounts));
        hpa_json_cell(json, "blocks", blocks_cell(self, row->amounts));
        hpa_json_end_object(json);
    }
    hpa_json_end_array(json);
}

/* `id` is HPA_NONE for the remainder, which has no callers or callees. */
static void write_figures(hpa_json *json, const blame_view *self, hpa_symbol_id id, hpa_amount own,
                          hpa_amount total)
{
    hpa_json_cell(json, "self", value_cell(self, &own));
    hpa_json_cell(json, "total", value_cell(self, &total));
    hpa_json_cell(json, "self-blocks", blocks_cell(self, &own));
    hpa_json_cell(json, "total-blocks", blocks_cell(self, &total));
    for (int callers = 1; callers >= 0; callers--)
        write_relatives(json, self, callers ? "ancestors" : "descendants",
                        id == HPA_NONE
                            ? (hpa_blame_side){0}
                            : hpa_blame_side_of(self->rows, id, callers, self->most_neighbours));
    hpa_json_end_object(json);
}

static void write_json(hpa_json *json, const void *context)
{
    const blame_view *self = context;
    hpa_json_array(json, "functions");
    const hpa_blame_entry *entry;
    for (size_t i = 0; (entry = hpa_blame_at(self->result, i)); i++) {
        hpa_symbol_id id = entry->function->id;
        if (!self->is_shown[id])
            continue;
        hpa_json_object(json, NULL);
        hpa_json_symbol(json, self->selection, id);
        hpa_json_cell(json, "self-margin", margin_cell(self, entry->self, entry->self_margin));
        hpa_json_cell(json, "total-margin", margin_cell(self, entry->total, entry->total_margin));
        write_figures(json, self, id, hpa_self_of(entry), hpa_total_of(entry));
    }
    if (self->rest.folded) {
        hpa_json_object(json, NULL);
        write_remainder(json, self, self->rest.folded);
        write_figures(json, self, HPA_NONE, self->rest.amounts[0], self->rest.amounts[0]);
    }
    hpa_json_end_array(json);
}

/* By total alone, the few rows of a screen would all go to main and its chain of callees; so up
 * to half of them go to the functions that allocate most themselves. */
static void choose_functions(blame_view *self, hpa_cutoff cutoff, bool favours_sites)
{
    size_t count = 0;
    hpa_ranking sites = {0}, totals = {0};
    const hpa_blame_entry *entry;
    for (size_t i = 1; (entry = hpa_blame_at(self->result, i)); i++) {
        /* The inverted id puts callers first among equal totals, as the result's own order does. */
        HPA_PUSH(self->selection->pool, totals, (hpa_ranked){entry->total, ~entry->function->id});
        if (favours_sites)
            HPA_PUSH(self->selection->pool, sites, (hpa_ranked){entry->self, entry->function->id});
    }
    HPA_SORT(totals, hpa_by_rank);
    HPA_SORT(sites, hpa_by_rank);
    HPA_EACH (site, sites)
        if (site->value && hpa_makes_the_cut(cutoff, count * 2, site->value, self->measure->total))
            count += self->is_shown[site->id] = true;
    self->is_shown[HPA_SYMBOL_ROOT] = true;
    HPA_EACH (total, totals)
        if (!self->is_shown[~total->id])
            count += self->is_shown[~total->id] =
                hpa_makes_the_cut(cutoff, count, total->value, self->measure->total);
}

static void add_blocks(hpa_document *document, const void *context)
{
    const blame_view *self = context;
    hpa_add_table(document, blame_table(self, true));
    if (self->rest.folded)
        hpa_add_paragraph(document, HPA_FAINT, "%s 0 shows every function.",
                          hpa_option_name(document->pool, "threshold"));
}

static const hpa_table *make_data(const void *context)
{
    return blame_table(context, false);
}

static blame_view *new_view(const hpa_input *input, const hpa_blame_result *result, bool names_any,
                            size_t most_neighbours)
{
    blame_view *self = HPA_NEW(input->pool, blame_view, 1);
    *self = (blame_view){.selection = input->selection,
                         .result = result,
                         .measure = hpa_blame_measure(result),
                         .is_estimate = hpa_blame_at(result, 0)->measured->is_estimate,
                         .is_shown = HPA_NEW(input->pool, bool, input->selection->symbols.count),
                         .most_neighbours = most_neighbours,
                         .rows = HPA_NEW(input->pool, hpa_blame_table, 1)};
    *self->rows = (hpa_blame_table){.pool = input->pool,
                                    .columns = &self->result,
                                    .column_count = 1,
                                    .has_entry = self->is_shown,
                                    .names_any = names_any};
    return self;
}

static hpa_document *start_document(const hpa_input *input, const blame_view *self)
{
    hpa_document *document = hpa_start_measured(input, "blame for", self->measure);
    document->write_json = write_json;
    document->context = self;
    document->make_data = make_data;
    return document;
}

hpa_document *hpa_blame_view(const hpa_input *input, const hpa_blame_result *result,
                             hpa_row_limits limits)
{
    bool is_a_screen = hpa_wants_screenful(limits);
    blame_view *self =
        new_view(input, result, is_a_screen, is_a_screen ? USUAL_NEIGHBOURS : SIZE_MAX);
    choose_functions(self, hpa_cutoff_of(limits, USUAL_THRESHOLD, USUAL_FUNCTIONS), is_a_screen);
    self->rest = hpa_blame_remainder(self->rows);
    hpa_document *document = start_document(input, self);
    document->add_blocks = add_blocks;
    return document;
}

/* The functions that go by `name`: first the one that is shown just so, and then by size. */
static hpa_ranking functions_named(const blame_view *self, const char *name)
{
    hpa_pool *pool = self->rows->pool;
    hpa_symbol_list symbols = {0};
    const hpa_blame_entry *entry;
    for (size_t i = 0; (entry = hpa_blame_at(self->result, i)); i++)
        HPA_PUSH(pool, symbols, &self->selection->symbols.items[entry->function->id]);
    hpa_ids indexes = hpa_asked_functions(self->measure, symbols, name);
    hpa_ranking named = {0};
    HPA_EACH (index, indexes) {
        entry = hpa_blame_at(self->result, *index);
        bool is_exact = hpa_same(self->selection->symbols.items[entry->function->id].shown, name);
        HPA_PUSH(pool, named,
                 (hpa_ranked){is_exact ? UINT64_MAX : entry->total, entry->function->id});
    }
    HPA_SORT(named, hpa_by_rank);
    return named;
}

hpa_document *hpa_blame_view_of(const hpa_input *input, const hpa_blame_result *result,
                                const char *name, hpa_row_limits limits)
{
    enum { OTHERS_NAMED = 5 };
    hpa_cutoff cutoff = hpa_cutoff_of(limits, 0, USUAL_NEIGHBOURS);
    blame_view *self = new_view(input, result, true, cutoff.top ? cutoff.top : SIZE_MAX);
    hpa_ranking named = functions_named(self, name);
    HPA_EACH (function, named)
        self->is_shown[function->id] = true;
    hpa_document *document = start_document(input, self);
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): functions_named fails for none. */
    hpa_add_table(document, hpa_calls_table(input->pool, result, NULL, named.items->id, cutoff));
    if (named.count > 1) {
        hpa_add_block(document,
                      (hpa_block){.kind = HPA_BLOCK_HEADING, .text = "Other functions that match"});
        hpa_add_table(document, hpa_totals_table(input->pool, result, NULL,
                                                 (hpa_ranking){named.items + 1, named.count - 1, 0},
                                                 OTHERS_NAMED));
    }
    return document;
}
