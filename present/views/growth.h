/* Sites by how steadily they rise. */
#pragma once

#include "analysis/growth.h"
#include "views/parts.h"

/* Fails, saying how to record, for a profile with too few snapshots or none. */
hpa_document *hpa_growth_view(const hpa_input *input, hpa_row_limits limits);

/* Its rows are the first of `growth->sites`, which it describes; a remainder may follow. */
hpa_table *hpa_growth_table(hpa_heap_growth *growth, hpa_row_limits limits);
