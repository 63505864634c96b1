#include "views/blame_function.h"

#include "views/blame_rows.h"
#include "views/parts.h"

typedef struct {
    hpa_table *table;
    const hpa_blame_result *blame;
    const hpa_measure *measure;
    const hpa_change_column *changes;
    const char *title; /* of the names */
} writer;

typedef struct {
    hpa_cell name;
    const hpa_amount *amount;
    hpa_cell margin, change, own;
} row;

static void add_row(const writer *self, row added)
{
    hpa_table *table = self->table;
    const hpa_measure *measure = self->measure;
    hpa_amount amount = added.amount ? *added.amount : (hpa_amount){0};
    hpa_tone tone = added.name.tone == HPA_STRONG ? HPA_STRONG : HPA_PLAIN;
    hpa_frame place = hpa_symbol_place(&measure->selection->symbols.items[added.name.link]);
    hpa_cell share = hpa_toned(tone, hpa_share_cell(table->pool, amount.value, measure->total)),
             value = hpa_toned(tone, hpa_rounded_cell(measure, amount.value)),
             blocks = hpa_integer_cell(table->pool, amount.blocks);
    hpa_begin_row(table);
    hpa_add_cell(table, NULL, "Share", HPA_RIGHT, hpa_cell_if(added.amount, share));
    hpa_add_cell(table, NULL, hpa_measure_title(measure), HPA_RIGHT,
                 hpa_cell_if(added.amount, value));
    hpa_add_cell(table, NULL, "Margin", HPA_RIGHT, added.margin);
    hpa_add_cell(table, NULL, "Change", HPA_RIGHT, added.change);
    hpa_add_cell(table, NULL, "Itself", HPA_RIGHT, added.own);
    hpa_add_cell(table, NULL, "Blocks", HPA_RIGHT | HPA_OPTIONAL,
                 hpa_cell_if(added.amount && measure->blocks, blocks));
    hpa_add_cell(table, NULL, self->title, HPA_NAMES, added.name);
    hpa_add_place_cells(table, &place);
}

static hpa_cell margin_cell(const writer *self, uint64_t value, double margin)
{
    return hpa_cell_if(hpa_blame_at(self->blame, 0)->measured->is_estimate,
                       hpa_plus_minus_cell(self->table->pool, value, margin));
}

static hpa_cell change_cell(const writer *self, hpa_symbol_id function, bool is_own)
{
    return self->changes ? self->changes->cell_of(self->changes->context, function, is_own)
                         : (hpa_cell){0};
}

static void add_total(const writer *self, hpa_symbol_id function, bool is_subject)
{
    const hpa_blame_entry *entry = hpa_blamed(self->blame, function);
    hpa_amount total = hpa_total_of(entry);
    hpa_cell name = hpa_symbol_cell(self->measure->selection, function);
    add_row(self, (row){is_subject ? hpa_toned(HPA_STRONG, name) : name, &total,
                        margin_cell(self, entry->total, entry->total_margin),
                        change_cell(self, function, false),
                        hpa_cell_if(!is_subject && entry->self,
                                    hpa_rounded_cell(self->measure, entry->self))});
}

static void add_calls(const writer *self, hpa_symbol_id function, bool are_callers,
                      hpa_cutoff cutoff)
{
    const hpa_call *const *calls = hpa_calls_of(hpa_blamed(self->blame, function), are_callers);
    size_t most = 0;
    while (calls[most] && hpa_makes_the_cut(cutoff, most, calls[most]->value, self->measure->total))
        most++;
    hpa_pool *pool = self->table->pool;
    hpa_blame_table rows = {
        .pool = pool, .columns = &self->blame, .column_count = 1, .names_any = true};
    hpa_blame_side side = hpa_blame_side_of(&rows, function, are_callers, most);
    for (size_t i = 0; i < side.named + (side.rest.folded > 0); i++) {
        const hpa_blame_row *call = i < side.named ? &side.rows[i] : &side.rest;
        hpa_cell name =
            call->folded ? hpa_remainder_cell(pool, call->folded, are_callers ? "caller" : "callee")
                         : hpa_symbol_cell(self->measure->selection, call->symbol);
        name.guide = are_callers ? "  ← " : "  → ";
        add_row(self, (row){.name = name, .amount = call->amounts});
    }
}

hpa_table *hpa_calls_table(hpa_pool *pool, const hpa_blame_result *blame,
                           const hpa_change_column *changes, hpa_symbol_id function,
                           hpa_cutoff cutoff)
{
    writer self = {hpa_table_new(pool), blame, hpa_blame_measure(blame), changes,
                   "Function (← called from, → calls)"};
    const hpa_blame_entry *entry = hpa_blamed(blame, function);
    add_total(&self, function, true);
    add_calls(&self, function, true, cutoff);
    hpa_amount own = hpa_self_of(entry);
    hpa_cell itself = hpa_text_cell("(allocates itself)");
    itself.guide = "  • ";
    if (own.value || own.blocks)
        add_row(&self, (row){.name = itself,
                             .amount = &own,
                             .margin = margin_cell(&self, entry->self, entry->self_margin),
                             .change = change_cell(&self, function, true)});
    add_calls(&self, function, false, cutoff);
    return self.table;
}

hpa_table *hpa_totals_table(hpa_pool *pool, const hpa_blame_result *blame,
                            const hpa_change_column *changes, hpa_ranking functions, size_t most)
{
    writer self = {hpa_table_new(pool), blame, hpa_blame_measure(blame), changes,
                   "Function, with all that it calls"};
    for (size_t i = 0; i < functions.count && i < most; i++)
        add_total(&self, functions.items[i].id, false);
    if (functions.count > most)
        add_row(&self, (row){.name = hpa_remainder_cell(pool, functions.count - most, "function")});
    return self.table;
}
