/* Findings about memory outside the heap: most of it lies there, or it grows there. */
#pragma once

#include "analysis/finder.h"

/* `is_in_runtime` says that malloc was recorded in a language's runtime, such as Python's. */
void hpa_find_unseen_memory(hpa_finder *finder, bool is_in_runtime);
void hpa_find_rss_growth(hpa_finder *finder, bool is_in_runtime);
