/* Each function's memory, with its callers and callees. */
#pragma once

#include "views/parts.h"

typedef struct {
    hpa_measure_choice choice;
    hpa_row_limits limits;
    bool sort_by_name;
} hpa_blame_options;

hpa_document *hpa_blame_view(const hpa_input *input, const hpa_blame_options *options);
