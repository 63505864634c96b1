/* The call graph, as a table and for Graphviz. */
#pragma once

#include "views/usage_cells.h"

typedef struct {
    hpa_usage_options usage;
    bool leaks_only;
} hpa_graph_options;

hpa_document *hpa_graph_view(const hpa_input *input, const hpa_graph_options *options);
void hpa_write_graph_dot(hpa_output *output, const hpa_input *input,
                         const hpa_graph_options *options);
