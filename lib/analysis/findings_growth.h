/* Findings about sites that keep rising. */
#pragma once

#include "analysis/finder.h"
#include "analysis/growth.h"

void hpa_find_growth(hpa_finder *finder);

/* The same, for a caller that has the analysis. */
void hpa_find_in_growth(hpa_finder *finder, const hpa_heap_growth *growth);
