/* The direct allocations of each function, by size class. */
#pragma once

#include "views/usage_cells.h"

hpa_document *hpa_sites_view(const hpa_input *input, const hpa_usage_options *options);
