/* Findings about memory outside the heap: most of it lies there, or it grows there. */
#pragma once

#include "analysis/finder.h"

void hpa_find_unseen_memory(hpa_finder *finder);
void hpa_find_rss_growth(hpa_finder *finder);
