/* The finding for a resident set that grows while the heap does not. */
#pragma once

#include "analysis/finder.h"

void hpa_find_rss_growth(hpa_finder *finder);
