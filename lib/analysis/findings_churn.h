/* Findings about allocations that could be avoided: blocks that are resized, or freed at once. */
#pragma once

#include "analysis/row_groups.h"

/* `lines` come from hpa_group_by_line. */
void hpa_find_churn(hpa_finder *finder, hpa_row_groups lines);
