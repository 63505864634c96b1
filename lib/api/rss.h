/* The parts of the resident set. */
#pragma once

#include "measure/rss_result.h"

/* NULL if the selection has no survey. */
hpa_rss_result *hpa_find_rss(hpa_pool *pool, const hpa_selection *selection,
                             const hpa_measure_choice *choice, hpa_row_limits limits);

/* The same, but it fails and says why. */
hpa_rss_result *hpa_list_rss(hpa_pool *pool, const hpa_selection *selection,
                             const hpa_measure_choice *choice, hpa_row_limits limits);
