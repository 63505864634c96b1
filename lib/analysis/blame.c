#include "analysis/blame.h"

#include "base/platform.h"
#include "measure/callers.h"
#include "measure/entry_parts.h"
#include "measure/uncertainty.h"

#include <stdlib.h>

typedef struct {
    hpa_symbol_id caller, callee;
    hpa_amount amount;
} edge;

typedef HPA_VEC(edge) edges;

typedef struct {
    hpa_symbol_id caller, callee;
    uint32_t last_row_plus_one;
} seen_call;

/* The sums of several measures. Most of the work is finding each frame's call, which they share. */
typedef struct {
    hpa_pool *pool;
    size_t width; /* the number of measures, and so of amounts for each symbol or call */
    hpa_amount *selves, *totals;
    uint32_t *last_row_plus_one; /* by symbol */
    hpa_map call_of_pair;
    HPA_VEC(seen_call) calls;
    HPA_VEC(hpa_amount) call_amounts;
} sums;

static void add_amounts(const sums *self, hpa_amount *all, size_t id, const hpa_amount *amounts)
{
    for (size_t i = 0; i < self->width; i++)
        hpa_add_amount(&all[id * self->width + i], amounts[i]);
}

static uint32_t call_between(sums *self, hpa_symbol_id caller, hpa_symbol_id callee)
{
    uint32_t id = hpa_map_put(self->pool, &self->call_of_pair, hpa_pair(caller, callee),
                              (uint32_t)self->calls.count);
    if (id < self->calls.count)
        return id;
    HPA_PUSH(self->pool, self->calls, (seen_call){.caller = caller, .callee = callee});
    for (size_t i = 0; i < self->width; i++)
        HPA_PUSH(self->pool, self->call_amounts, (hpa_amount){0});
    return id;
}

static void add_row(sums *self, const hpa_selection *selection, uint32_t index,
                    const hpa_amount *amounts)
{
    const hpa_row *row = &selection->rows.items[index];
    hpa_symbol_id callee = hpa_symbol_at(selection, row, 0);
    add_amounts(self, self->selves, callee, amounts);
    add_amounts(self, self->totals, HPA_SYMBOL_ROOT, amounts);
    for (uint32_t level = 1; level <= row->depth; level++) {
        if (self->last_row_plus_one[callee] != index + 1)
            add_amounts(self, self->totals, callee, amounts);
        self->last_row_plus_one[callee] = index + 1;

        hpa_symbol_id caller =
            level < row->depth ? hpa_symbol_at(selection, row, level) : HPA_SYMBOL_ROOT;
        uint32_t call = call_between(self, caller, callee);
        if (self->calls.items[call].last_row_plus_one != index + 1)
            add_amounts(self, self->call_amounts.items, call, amounts);
        self->calls.items[call].last_row_plus_one = index + 1;
        if (caller == callee)
            level = hpa_end_of_recursion(row, level);
        callee = caller;
    }
}

static sums sum_rows(hpa_pool *scratch, const hpa_measure *const *measures, size_t count)
{
    const hpa_selection *selection = measures[0]->selection;
    size_t symbols = selection->symbols.count;
    sums self = {.pool = scratch,
                 .width = count,
                 .selves = HPA_NEW(scratch, hpa_amount, symbols * count),
                 .totals = HPA_NEW(scratch, hpa_amount, symbols * count),
                 .last_row_plus_one = HPA_NEW(scratch, uint32_t, symbols)};
    hpa_amount *amounts = HPA_NEW(scratch, hpa_amount, count);
    for (uint32_t index = 0; index < selection->rows.count; index++) {
        bool holds_any = false;
        for (size_t i = 0; i < count; i++) {
            const hpa_measure *measure = measures[i];
            amounts[i] =
                (hpa_amount){measure->values[index], measure->blocks ? measure->blocks[index] : 0};
            holds_any = holds_any || amounts[i].value || amounts[i].blocks;
        }
        if (holds_any)
            add_row(&self, selection, index, amounts);
    }
    return self;
}

/* The calls through which one of the measures has anything. */
static edges edges_of(const sums *self, size_t column)
{
    edges found = {0};
    for (size_t id = 0; id < self->calls.count; id++) {
        hpa_amount amount = self->call_amounts.items[id * self->width + column];
        if (amount.value || amount.blocks)
            HPA_PUSH(self->pool, found,
                     (edge){self->calls.items[id].caller, self->calls.items[id].callee, amount});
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

static hpa_blame blame_from(const hpa_measure *measure, const sums *summed, size_t column)
{
    const hpa_selection *selection = measure->selection;
    hpa_blame blame = {.measure = measure,
                       .functions =
                           HPA_NEW(measure->pool, hpa_blame_entry, selection->symbols.count)};
    hpa_functions functions = hpa_functions_of(measure->pool, selection);
    list_calls(&blame, &functions, edges_of(summed, column));
    const hpa_measured *measured = hpa_measured_by(measure);
    const double *self_variances = hpa_symbol_variances(measure, false),
                 *total_variances = hpa_symbol_variances(measure, true);
    for (hpa_symbol_id id = 0; id < selection->symbols.count; id++) {
        hpa_blame_entry *entry = &blame.functions[id];
        if (id != HPA_SYMBOL_ROOT && !entry->caller_count)
            continue;
        hpa_amount self = summed->selves[id * summed->width + column],
                   total = summed->totals[id * summed->width + column];
        entry->self = self.value;
        entry->self_blocks = self.blocks;
        entry->total = total.value;
        entry->total_blocks = total.blocks;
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

void hpa_blame_each(const hpa_measure *const *measures, size_t count, hpa_blame *blames)
{
    hpa_pool *scratch = hpa_pool_new(measures[0]->pool);
    sums summed = sum_rows(scratch, measures, count);
    for (size_t i = 0; i < count; i++)
        blames[i] = blame_from(measures[i], &summed, i);
    hpa_pool_free(scratch);
}

hpa_blame hpa_blame_of(const hpa_measure *measure)
{
    hpa_blame blame;
    hpa_blame_each(&measure, 1, &blame);
    return blame;
}
