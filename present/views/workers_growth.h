/* The growth of several processes: one in full, and a row for each. */
#pragma once

#include "api/growth.h"
#include "views/spread_cells.h"

/* The index of the process whose steady risers added most, or else of the one that grew most. */
size_t hpa_fastest_growing(const hpa_runs *processes, const hpa_growth_result *const *growths);

/* The growth view of process `shown`, followed by a table of all of them. */
hpa_document *hpa_workers_growth_view(const hpa_runs *processes,
                                      const hpa_growth_result *const *growths, size_t shown);
