#include "analysis/blame.h"

#include "base/platform.h"
#include "measure/entry_parts.h"
#include "measure/uncertainty.h"

#include <stdlib.h>

typedef struct {
    hpa_symbol_id caller, callee;
    uint32_t last_row_plus_one;
    hpa_amount amount;
} edge;

typedef HPA_VEC(edge) edges;

static void add_to_total(hpa_blame_entry *entry, hpa_amount amount)
{
    entry->total += amount.value;
    entry->total_blocks += amount.blocks;
}

static edges sum_rows(hpa_pool *scratch, const hpa_blame *blame)
{
    const hpa_measure *measure = blame->measure;
    const hpa_selection *selection = measure->selection;
    uint32_t *last_row_plus_one = HPA_NEW(scratch, uint32_t, selection->symbols.count);
    hpa_map edge_of_pair = {0};
    edges found = {0};
    for (uint32_t index = 0; index < selection->rows.count; index++) {
        const hpa_row *row = &selection->rows.items[index];
        hpa_amount amount = {measure->values[index], measure->blocks ? measure->blocks[index] : 0};
        if (!amount.value && !amount.blocks)
            continue;
        hpa_blame_entry *site = &blame->functions[hpa_symbol_at(selection, row, 0)];
        site->self += amount.value;
        site->self_blocks += amount.blocks;
        add_to_total(&blame->functions[HPA_SYMBOL_ROOT], amount);
        for (uint32_t level = 0; level < row->depth; level++) {
            hpa_symbol_id callee = hpa_symbol_at(selection, row, level);
            hpa_symbol_id caller =
                level + 1 < row->depth ? hpa_symbol_at(selection, row, level + 1) : HPA_SYMBOL_ROOT;
            if (last_row_plus_one[callee] != index + 1)
                add_to_total(&blame->functions[callee], amount);
            last_row_plus_one[callee] = index + 1;

            uint32_t id = hpa_map_put(scratch, &edge_of_pair, hpa_pair(caller, callee),
                                      (uint32_t)found.count);
            if (id >= found.count)
                HPA_PUSH(scratch, found, (edge){.caller = caller, .callee = callee});
            if (found.items[id].last_row_plus_one != index + 1)
                hpa_add_amount(&found.items[id].amount, amount);
            found.items[id].last_row_plus_one = index + 1;
        }
    }
    return found;
}

static int by_amount(const void *left, const void *right)
{
    const edge *a = left, *b = right;
    if (a->amount.value != b->amount.value)
        return HPA_ORDER(b->amount.value, a->amount.value);
    return HPA_ORDER(hpa_pair(a->caller, a->callee), hpa_pair(b->caller, b->callee));
}

/* All lists of callers and callees are parts of one array, each followed by a NULL. */
static void list_calls(const hpa_blame *blame, const hpa_functions *functions, edges found)
{
    HPA_SORT(found, by_amount);
    HPA_EACH (link, found) {
        blame->functions[link->callee].caller_count++;
        blame->functions[link->caller].callee_count++;
    }
    size_t symbols = functions->selection->symbols.count;
    const hpa_call **lists =
                       HPA_NEW(functions->pool, const hpa_call *, 2 * (found.count + symbols)),
                   **room = lists;
    for (hpa_blame_entry *entry = blame->functions; entry < blame->functions + symbols; entry++) {
        entry->callers = room;
        entry->callees = room += entry->caller_count + 1;
        room += entry->callee_count + 1;
        entry->caller_count = entry->callee_count = 0;
    }
    hpa_call *call = HPA_NEW(functions->pool, hpa_call, 2 * found.count);
    HPA_EACH (link, found) {
        hpa_blame_entry *callee = &blame->functions[link->callee],
                        *caller = &blame->functions[link->caller];
        *call = (hpa_call){hpa_function_of(functions, link->caller), link->amount.value,
                           link->amount.blocks};
        lists[(size_t)(callee->callers - lists) + callee->caller_count++] = call++;
        *call = (hpa_call){hpa_function_of(functions, link->callee), link->amount.value,
                           link->amount.blocks};
        lists[(size_t)(caller->callees - lists) + caller->callee_count++] = call++;
    }
}

static int by_total(const void *left, const void *right, void *argument)
{
    const hpa_blame_entry *functions = ((const hpa_blame *)argument)->functions;
    hpa_symbol_id a = *(const hpa_symbol_id *)left, b = *(const hpa_symbol_id *)right;
    if (functions[a].total != functions[b].total)
        return HPA_ORDER(functions[b].total, functions[a].total);
    /* Ids rise from the site outward, so among equal totals this puts callers first. */
    return HPA_ORDER(b, a);
}

hpa_blame hpa_blame_of(const hpa_measure *measure)
{
    const hpa_selection *selection = measure->selection;
    hpa_blame blame = {.measure = measure,
                       .functions =
                           HPA_NEW(measure->pool, hpa_blame_entry, selection->symbols.count)};
    hpa_pool *scratch = hpa_pool_new(measure->pool);
    hpa_functions functions = hpa_functions_of(measure->pool, selection);
    list_calls(&blame, &functions, sum_rows(scratch, &blame));
    hpa_pool_free(scratch);
    const hpa_measured *measured = hpa_measured_by(measure);
    const double *self_variances = hpa_symbol_variances(measure, false),
                 *total_variances = hpa_symbol_variances(measure, true);
    for (hpa_symbol_id id = 0; id < selection->symbols.count; id++) {
        hpa_blame_entry *entry = &blame.functions[id];
        if (id != HPA_SYMBOL_ROOT && !entry->caller_count)
            continue;
        entry->measured = measured;
        entry->function = hpa_function_of(&functions, id);
        entry->self_margin = self_variances ? hpa_margin(self_variances[id]) : 0;
        entry->total_margin = total_variances ? hpa_margin(total_variances[id]) : 0;
        HPA_PUSH(measure->pool, blame.order, id);
    }
    hpa_sort_with(blame.order.items + 1, blame.order.count - 1, sizeof(hpa_symbol_id), by_total,
                  &blame);
    return blame;
}
