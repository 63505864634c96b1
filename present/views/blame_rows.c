#include "views/blame_rows.h"

const hpa_blame_entry *hpa_blamed(const hpa_blame_result *blame, hpa_symbol_id symbol)
{
    static const hpa_call *const NO_CALLS[] = {NULL};
    static const hpa_blame_entry NOTHING = {.callers = NO_CALLS, .callees = NO_CALLS};
    const hpa_blame_entry *entry = hpa_blame_find(blame, symbol);
    return entry ? entry : &NOTHING;
}

static hpa_blame_row *row_for(hpa_blame_table *table, hpa_symbol_id symbol)
{
    /* row_of_symbol is never cleared: an index counts only if its row has that symbol. */
    uint32_t *index = &table->row_of_symbol[symbol];
    if (*index >= table->rows.count || table->rows.items[*index].symbol != symbol) {
        *index = (uint32_t)table->rows.count;
        HPA_PUSH(table->pool, table->rows, (hpa_blame_row){.symbol = symbol});
    }
    return &table->rows.items[*index];
}

static void gather_rows(hpa_blame_table *table, hpa_symbol_id symbol, bool callers)
{
    if (!table->row_of_symbol)
        table->row_of_symbol = HPA_NEW(
            table->pool, uint32_t, hpa_blame_measure(table->columns[0])->selection->symbols.count);
    table->rows.count = 0;
    for (size_t column = 0; column < table->column_count; column++) {
        const hpa_blame_entry *entry = hpa_blamed(table->columns[column], symbol);
        for (const hpa_call *const *call = hpa_calls_of(entry, callers); *call; call++) {
            hpa_blame_row *row = row_for(table, (*call)->function->id);
            row->amounts[column] = (hpa_amount){(*call)->value, (*call)->blocks};
            row->share = HPA_MAX(row->share, hpa_ratio((*call)->value, entry->measured->total));
        }
    }
}

static int by_share(const void *left, const void *right)
{
    const hpa_blame_row *a = left, *b = right;
    return a->share != b->share ? HPA_ORDER(b->share, a->share) : HPA_ORDER(a->symbol, b->symbol);
}

static int by_first_column(const void *left, const void *right)
{
    const hpa_blame_row *a = left, *b = right;
    int order = HPA_ORDER(b->amounts[0].value, a->amounts[0].value);
    return order ? order : by_share(a, b);
}

/* Under recursion one block passes along several edges of a function, so their sum could exceed
 * all that the function holds, and even 64 bits. It stops at the function's `total`. */
static void add_edge(hpa_amount *sum, hpa_amount edge, hpa_amount total)
{
    sum->value += HPA_MIN(edge.value, total.value - sum->value);
    sum->blocks += HPA_MIN(edge.blocks, total.blocks - sum->blocks);
}

hpa_blame_side hpa_blame_side_of(hpa_blame_table *table, hpa_symbol_id symbol, bool callers,
                                 size_t most)
{
    gather_rows(table, symbol, callers);
    /* One column comes from the analysis in order. */
    if (table->column_count > 1)
        HPA_SORT(table->rows, by_share);
    hpa_blame_side side = {.rows = table->rows.items, .count = table->rows.count};
    HPA_EACH (row, table->rows) {
        if (side.named < most && (table->names_any || table->has_entry[row->symbol])) {
            hpa_blame_row displaced = table->rows.items[side.named];
            table->rows.items[side.named++] = *row;
            *row = displaced;
            continue;
        }
        side.rest.folded++;
        for (size_t i = 0; i < table->column_count; i++)
            add_edge(&side.rest.amounts[i], row->amounts[i],
                     hpa_total_of(hpa_blamed(table->columns[i], symbol)));
    }
    if (table->column_count > 1)
        hpa_sort(table->rows.items, side.named, sizeof *side.rows, by_first_column);
    return side;
}

hpa_blame_row hpa_blame_remainder(const hpa_blame_table *table)
{
    hpa_blame_row rest = {0};
    bool *is_counted =
        HPA_NEW(table->pool, bool, hpa_blame_measure(table->columns[0])->selection->symbols.count);
    for (size_t i = 0; i < table->column_count; i++) {
        const hpa_blame_entry *entry;
        for (size_t index = 0; (entry = hpa_blame_at(table->columns[i], index)); index++) {
            hpa_symbol_id id = entry->function->id;
            if (table->has_entry[id])
                continue;
            rest.folded += !is_counted[id];
            is_counted[id] = true;
            rest.amounts[i].value += entry->self;
            rest.amounts[i].blocks += entry->self_blocks;
        }
    }
    return rest;
}
