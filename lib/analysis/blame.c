#include "analysis/blame.h"

#include "base/platform.h"

#include <stdlib.h>

typedef struct {
    hpa_symbol_id caller, callee;
    uint32_t last_row_plus_one;
    hpa_amount amount;
} edge;

typedef HPA_VEC(edge) edges;

static void add_amount(hpa_amount *sum, hpa_amount more)
{
    sum->value += more.value;
    sum->blocks += more.blocks;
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
        add_amount(&blame->functions[hpa_symbol_at(selection, row, 0)].self, amount);
        add_amount(&blame->functions[HPA_SYMBOL_ROOT].total, amount);
        for (uint32_t level = 0; level < row->depth; level++) {
            hpa_symbol_id callee = hpa_symbol_at(selection, row, level);
            hpa_symbol_id caller =
                level + 1 < row->depth ? hpa_symbol_at(selection, row, level + 1) : HPA_SYMBOL_ROOT;
            if (last_row_plus_one[callee] != index + 1)
                add_amount(&blame->functions[callee].total, amount);
            last_row_plus_one[callee] = index + 1;

            uint32_t id = hpa_map_put(scratch, &edge_of_pair, hpa_pair(caller, callee),
                                      (uint32_t)found.count);
            if (id >= found.count)
                HPA_PUSH(scratch, found, (edge){.caller = caller, .callee = callee});
            if (found.items[id].last_row_plus_one != index + 1)
                add_amount(&found.items[id].amount, amount);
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

static hpa_neighbour *make_room(hpa_neighbours *list, hpa_neighbour *room)
{
    hpa_neighbour *after = room + list->count;
    *list = (hpa_neighbours){room, 0};
    return after;
}

static void add_neighbour(hpa_neighbours *list, hpa_neighbour *all, hpa_neighbour neighbour)
{
    all[(size_t)(list->items - all) + list->count++] = neighbour;
}

static void list_neighbours(const hpa_blame *blame, edges found)
{
    const hpa_selection *selection = blame->measure->selection;
    HPA_SORT(found, by_amount);
    HPA_EACH (link, found) {
        blame->functions[link->callee].ancestors.count++;
        blame->functions[link->caller].descendants.count++;
    }
    hpa_neighbour *all = HPA_NEW(blame->measure->pool, hpa_neighbour, found.count * 2), *room = all;
    for (size_t id = 0; id < selection->symbols.count; id++)
        room = make_room(&blame->functions[id].descendants,
                         make_room(&blame->functions[id].ancestors, room));
    HPA_EACH (link, found) {
        add_neighbour(&blame->functions[link->callee].ancestors, all,
                      (hpa_neighbour){link->caller, link->amount});
        add_neighbour(&blame->functions[link->caller].descendants, all,
                      (hpa_neighbour){link->callee, link->amount});
    }
}

static int by_total(const void *left, const void *right, void *argument)
{
    const hpa_blamed *functions = ((const hpa_blame *)argument)->functions;
    hpa_symbol_id a = *(const hpa_symbol_id *)left, b = *(const hpa_symbol_id *)right;
    if (functions[a].total.value != functions[b].total.value)
        return HPA_ORDER(functions[b].total.value, functions[a].total.value);
    /* Among equals, ids rise from the site outward; callers should come first. */
    return HPA_ORDER(b, a);
}

static int by_name(const void *left, const void *right, void *argument)
{
    const hpa_symbol *symbols = ((const hpa_blame *)argument)->measure->selection->symbols.items;
    hpa_symbol_id a = *(const hpa_symbol_id *)left, b = *(const hpa_symbol_id *)right;
    int order = strcmp(symbols[a].shown, symbols[b].shown);
    return order ? order : HPA_ORDER(a, b);
}

hpa_blame hpa_blame_of(const hpa_measure *measure)
{
    const hpa_selection *selection = measure->selection;
    hpa_blame blame = {.measure = measure,
                       .functions = HPA_NEW(measure->pool, hpa_blamed, selection->symbols.count)};
    hpa_pool *scratch = hpa_pool_new(measure->pool);
    list_neighbours(&blame, sum_rows(scratch, &blame));
    hpa_pool_free(scratch);
    HPA_PUSH(measure->pool, blame.order, HPA_SYMBOL_ROOT);
    for (hpa_symbol_id id = 0; id < selection->symbols.count; id++)
        if (blame.functions[id].ancestors.count)
            HPA_PUSH(measure->pool, blame.order, id);
    hpa_sort_with(blame.order.items + 1, blame.order.count - 1, sizeof(hpa_symbol_id), by_total,
                  &blame);
    return blame;
}

void hpa_sort_blame_by_name(hpa_blame *blame)
{
    hpa_sort_with(blame->order.items + 1, blame->order.count - 1, sizeof(hpa_symbol_id), by_name,
                  blame);
}
