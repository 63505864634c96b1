#include "analysis/graph.h"

#include "measure/entry_parts.h"
#include "measure/usage.h"

typedef struct {
    hpa_pool *pool, *scratch;
    hpa_graph graph;
    const hpa_measured *measured;
    hpa_functions functions;
    hpa_map edge_of_pair;
} builder;

static hpa_graph_entry *edge_between(builder *self, hpa_symbol_id caller, hpa_symbol_id callee)
{
    uint32_t id = hpa_map_put(self->scratch, &self->edge_of_pair, hpa_pair(caller, callee),
                              (uint32_t)self->graph.edges.count);
    if (id == self->graph.edges.count)
        HPA_PUSH(self->pool, self->graph.edges,
                 (hpa_graph_entry){.measured = self->measured,
                                   .caller = hpa_function_of(&self->functions, caller),
                                   .callee = callee == HPA_NONE
                                                 ? NULL
                                                 : hpa_function_of(&self->functions, callee)});
    return &self->graph.edges.items[id];
}

static uint64_t ends_of(const hpa_graph_entry *edge)
{
    return hpa_pair(edge->caller->id, edge->callee ? edge->callee->id : HPA_NONE);
}

static int by_value(const void *left, const void *right)
{
    const hpa_graph_entry *a = left, *b = right;
    return a->value != b->value ? HPA_ORDER(b->value, a->value) : HPA_ORDER(ends_of(a), ends_of(b));
}

hpa_graph hpa_graph_of(const hpa_measure *measure)
{
    const hpa_selection *selection = measure->selection;
    builder self = {.pool = measure->pool,
                    .scratch = hpa_pool_new(measure->pool),
                    .measured = hpa_measured_by(measure),
                    .functions = hpa_functions_of(measure->pool, selection)};
    hpa_amount *totals = HPA_NEW(self.scratch, hpa_amount, selection->symbols.count);
    uint32_t *last_row_plus_one = HPA_NEW(self.scratch, uint32_t, selection->symbols.count);
    for (uint32_t index = 0; index < selection->rows.count; index++) {
        const hpa_row *row = &selection->rows.items[index];
        hpa_classed usage = hpa_row_classes(selection, row);
        if (!measure->values[index] && !usage.all.total_blocks && !usage.all.end_blocks)
            continue;
        hpa_symbol_id callee = HPA_NONE;
        for (uint32_t level = 0; level <= row->depth; level++) {
            hpa_symbol_id caller =
                level < row->depth ? hpa_symbol_at(selection, row, level) : HPA_SYMBOL_ROOT;
            hpa_graph_entry *edge = edge_between(&self, caller, callee);
            callee = caller;
            if (last_row_plus_one[caller] == index + 1) {
                edge->is_cyclic = true;
                continue;
            }
            last_row_plus_one[caller] = index + 1;
            edge->value += measure->values[index];
            hpa_add_amount(
                &totals[caller],
                (hpa_amount){measure->values[index], measure->blocks ? measure->blocks[index] : 0});
            hpa_add_classed(&edge->volume, &usage);
        }
    }
    HPA_SORT(self.graph.edges, by_value);
    hpa_ranking ranking = {0};
    for (hpa_symbol_id id = HPA_SYMBOL_ROOT + 1; id < selection->symbols.count; id++)
        if (last_row_plus_one[id])
            HPA_PUSH(self.scratch, ranking, (hpa_ranked){totals[id].value, id});
    HPA_SORT(ranking, hpa_by_rank);
    HPA_EACH (entry, ranking)
        HPA_PUSH(measure->pool, self.graph.functions,
                 (hpa_call){hpa_function_of(&self.functions, entry->id), entry->value,
                            totals[entry->id].blocks});
    hpa_pool_free(self.scratch);
    return self.graph;
}
