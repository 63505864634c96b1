/* The edges and the functions of the call graph. */
#pragma once

#include "measure/measure.h"

struct hpa_graph_result {
    hpa_pool *pool;
    HPA_VEC(hpa_graph_entry) entries;
    HPA_VEC(hpa_call) functions;
};

/* The result lives in the measure's pool. */
hpa_graph_result *hpa_list_graph(const hpa_measure *measure);
