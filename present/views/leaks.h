/* Unfreed memory by stack, beside what that stack allocated. */
#pragma once

#include "views/usage_cells.h"

typedef struct {
    hpa_usage_options usage;
    bool is_by_stack;  /* by all the frames that the selection keeps, and not by site alone */
    bool lists_frames; /* each frame after the site gets a row */
} hpa_leaks_options;

hpa_document *hpa_leaks_view(const hpa_input *input, const hpa_leaks_options *options);
