/* A budget as the user writes it, and the figure that it limits. */
#pragma once

#include "analysis/bounds.h"
#include "measure/budget_type.h"

/* "METRIC[:PATTERN]=SIZE", and for a growth also "...=PCT%" and "...=PCT%,SIZE". The pattern "*"
 * stands for any one site. A metric is looked up only in a profile, which may have its own. */
hpa_budget hpa_parse_budget(hpa_pool *pool, const char *text, bool is_growth);

/* The same for a growth over the previous build. */
hpa_budget hpa_parse_step_budget(hpa_pool *pool, const char *text);

/* Fails unless the name means something in any profile: for use before a recording is made. */
void hpa_require_known_budget(hpa_pool *pool, const hpa_budget *budget);

/* Whether it is exact only if a trace was read with `keeps_events`. */
bool hpa_budget_needs_events(const hpa_budget *budget, const hpa_select_options *options);

bool hpa_budget_needs_timeline(const hpa_budget *budget);
bool hpa_is_rss_budget(const hpa_budget *budget);
bool hpa_is_rss_part_budget(const hpa_budget *budget);

/* The column that it is about. HPA_NO_METRIC if it is about none. */
hpa_metric hpa_budget_metric(hpa_pool *pool, const hpa_budget *budget, const hpa_profile *profile);

/* Whether it is taken at a part's own highest point. */
bool hpa_is_own_peak_budget(const hpa_budget *budget);

/* The name of the budget on the same part at the whole heap's peak. NULL if there is none. */
const char *hpa_share_budget_name(const hpa_budget *budget);

/* "Peak", "Peak RSS". */
const char *hpa_budget_title(hpa_pool *pool, const hpa_budget *budget, const hpa_profile *profile);

hpa_figure hpa_budget_figure(hpa_pool *pool, const hpa_budget *budget, const hpa_part *part);
