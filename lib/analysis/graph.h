/* The call graph, by mprof's rules. */
#pragma once

#include "analysis/usage.h"

/* The root stands above every outermost frame, and this below every site. */
#define HPA_GRAPH_ALLOC HPA_NONE

typedef struct {
    hpa_symbol_id caller, callee;
    bool is_cyclic;
    uint64_t value;
    hpa_classed usage;
} hpa_edge;

/* A function's outgoing edges add up to its total: a block that passes through it again adds
 * nothing, and marks that edge as cyclic. */
typedef struct {
    HPA_VEC(hpa_edge) edges; /* largest first */
    uint64_t *totals;        /* by symbol */
    hpa_ids functions;       /* those with an edge, largest first; without the root */
} hpa_graph;

hpa_graph hpa_graph_of(const hpa_measure *measure);
