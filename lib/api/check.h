/* The verdicts on the budgets of some options. */
#pragma once

#include "analysis/verdict.h"
#include "api/entries.h"

struct hpa_check_result {
    hpa_pool *pool;
    HPA_VEC(const hpa_verdict *) verdicts;
    HPA_VEC(hpa_check_entry) entries; /* one for each */
};

/* Each fails for what makes every verdict void, and needs no new run to tell. */
void hpa_require_budgets(hpa_pool *pool, const hpa_options *options, bool has_baseline);
void hpa_require_whole_baseline(hpa_pool *pool, const hpa_profile *baseline);
