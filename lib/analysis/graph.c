#include "analysis/graph.h"

typedef struct {
    hpa_pool *pool, *scratch;
    hpa_graph graph;
    hpa_map edge_of_pair;
} builder;

static hpa_edge *edge_between(builder *self, hpa_symbol_id caller, hpa_symbol_id callee)
{
    uint32_t id = hpa_map_put(self->scratch, &self->edge_of_pair, hpa_pair(caller, callee),
                              (uint32_t)self->graph.edges.count);
    if (id == self->graph.edges.count)
        HPA_PUSH(self->pool, self->graph.edges, (hpa_edge){.caller = caller, .callee = callee});
    return &self->graph.edges.items[id];
}

static int by_value(const void *left, const void *right)
{
    const hpa_edge *a = left, *b = right;
    return a->value != b->value
               ? HPA_ORDER(b->value, a->value)
               : HPA_ORDER(hpa_pair(a->caller, a->callee), hpa_pair(b->caller, b->callee));
}

hpa_graph hpa_graph_of(const hpa_measure *measure)
{
    const hpa_selection *selection = measure->selection;
    builder self = {.pool = measure->pool,
                    .scratch = hpa_pool_new(measure->pool),
                    .graph.totals = HPA_NEW(measure->pool, uint64_t, selection->symbols.count)};
    uint32_t *last_row_plus_one = HPA_NEW(self.scratch, uint32_t, selection->symbols.count);
    for (uint32_t index = 0; index < selection->rows.count; index++) {
        const hpa_row *row = &selection->rows.items[index];
        hpa_classed usage = hpa_row_classes(selection, row);
        if (!measure->values[index] && !usage.all.total_blocks && !usage.all.end_blocks)
            continue;
        hpa_symbol_id callee = HPA_GRAPH_ALLOC;
        for (uint32_t level = 0; level <= row->depth; level++) {
            hpa_symbol_id caller =
                level < row->depth ? hpa_symbol_at(selection, row, level) : HPA_SYMBOL_ROOT;
            hpa_edge *edge = edge_between(&self, caller, callee);
            callee = caller;
            if (last_row_plus_one[caller] == index + 1) {
                edge->is_cyclic = true;
                continue;
            }
            last_row_plus_one[caller] = index + 1;
            edge->value += measure->values[index];
            self.graph.totals[caller] += measure->values[index];
            hpa_add_classed(&edge->usage, &usage);
        }
    }
    HPA_SORT(self.graph.edges, by_value);
    hpa_ranking ranking = {0};
    for (hpa_symbol_id id = HPA_SYMBOL_ROOT + 1; id < selection->symbols.count; id++)
        if (last_row_plus_one[id])
            HPA_PUSH(self.scratch, ranking, (hpa_ranked){self.graph.totals[id], id});
    HPA_SORT(ranking, hpa_by_rank);
    HPA_EACH (entry, ranking)
        HPA_PUSH(measure->pool, self.graph.functions, entry->id);
    hpa_pool_free(self.scratch);
    return self.graph;
}
