/* What the budgets of some options need of a recording, before they are judged. */
#pragma once

#include "api/options.h"

/* Fails for a budget whose name means nothing in any profile. */
void hpa_require_known_budgets(hpa_pool *pool, const hpa_options *options);

bool hpa_budgets_need_timeline(const hpa_options *options);

/* Whether one of them is exact only if a trace is read with `keeps_events`. */
bool hpa_budgets_need_events(const hpa_options *options);

/* Whether a budget or any other option asks for something that only a timeline can give. */
bool hpa_needs_timeline(const hpa_options *options);

/* Notes in a trace the peaks that the budgets need. An hpz file has no events to find them from. */
void hpa_remember_budget_peaks(hpa_pool *pool, hpa_profile *profile, const hpa_options *options);
