/* Explains one survey of the resident set: its parts, and the sites behind them. */
#pragma once

#include "measure/rss_result.h"

/* Fails, and says how to record, unless the profile has a survey. */
void hpa_require_surveys(hpa_pool *pool, const hpa_profile *profile);

/* Everything but the advice. NULL if the selection has no survey. */
hpa_rss_result *hpa_explain_rss(hpa_pool *pool, const hpa_selection *selection,
                                const hpa_measure_choice *choice, hpa_row_limits limits);
