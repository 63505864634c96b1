#include "api/graph.h"

#include "analysis/graph.h"
#include "api/entries.h"

hpa_graph_result *hpa_list_graph(const hpa_measure *measure)
{
    hpa_graph graph = hpa_graph_of(measure);
    hpa_graph_result *self = HPA_NEW(measure->pool, hpa_graph_result, 1);
    *self = (hpa_graph_result){measure->pool,
                               {graph.edges.items, graph.edges.count, 0},
                               {graph.functions.items, graph.functions.count, 0}};
    return self;
}

const hpa_call *hpa_graph_function_at(const hpa_graph_result *graph, size_t index)
{
    return HPA_ITEM_AT(graph->functions, index);
}

static void *make_graph(hpa_pool *pool, const void *arguments)
{
    const hpa_analysis_call *call = arguments;
    return hpa_list_graph(hpa_kept_measure(pool, call->selection, call->options->choices));
}

HPA_DEFINE_RESULT(graph, hpa_graph_entry)
