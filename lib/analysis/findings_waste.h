/* Findings about bytes that hold no data: links, malloc's headers, and parts that nobody uses. */
#pragma once

#include "analysis/row_groups.h"

void hpa_find_waste(hpa_finder *finder, hpa_row_groups lines);
