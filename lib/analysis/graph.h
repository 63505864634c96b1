/* The call graph, by mprof's rules. */
#pragma once

#include "measure/measure.h"

typedef struct {
    HPA_VEC(hpa_graph_entry) edges; /* largest first */
    HPA_VEC(hpa_call) functions;    /* those with an edge, largest first; without the root */
} hpa_graph;

hpa_graph hpa_graph_of(const hpa_measure *measure);
