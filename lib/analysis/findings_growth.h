/* Findings about sites that keep rising. */
#pragma once

#include "analysis/finder.h"
#include "analysis/growth.h"

/* Adds only alarms: the sites that grow like a leak. */
void hpa_find_growth(hpa_finder *finder);

/* For a reader who asked about growth. Besides the alarms, it says why the steepest riser is none,
 * and names a large site that slows down. */
void hpa_find_in_growth(hpa_finder *finder, const hpa_heap_growth *growth);
