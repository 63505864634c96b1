/* What grew and what shrank. */
#pragma once

#include "api/diff.h"
#include "views/spread_cells.h"

hpa_document *hpa_changes_view(hpa_pool *pool, const hpa_diff_result *diff, hpa_row_limits limits);
