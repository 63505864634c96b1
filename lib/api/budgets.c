#include "api/budgets.h"

#include "analysis/verdict.h"

void hpa_require_known_budgets(hpa_pool *pool, const hpa_options *options)
{
    HPA_EACH (budget, options->budgets)
        hpa_require_known_budget(pool, budget);
}

bool hpa_budgets_need_timeline(const hpa_options *options)
{
    HPA_EACH (budget, options->budgets)
        if (hpa_budget_needs_timeline(budget))
            return true;
    return false;
}

bool hpa_budgets_need_events(const hpa_options *options)
{
    HPA_EACH (budget, options->budgets)
        if (hpa_budget_needs_events(budget, &options->selecting))
            return true;
    return false;
}

bool hpa_needs_timeline(const hpa_options *options)
{
    return hpa_budgets_need_timeline(options) || options->has_span || options->choice_count;
}

void hpa_remember_budget_peaks(hpa_pool *pool, hpa_profile *profile, const hpa_options *options)
{
    if (!profile->event_log || !options->budgets.count)
        return;
    hpa_pool *scratch = hpa_pool_new(pool);
    const hpa_selection *selection = hpa_select(scratch, profile, &options->selecting);
    HPA_EACH (budget, options->budgets)
        hpa_remember_own_peaks(profile, selection, budget);
    hpa_pool_free(scratch);
}
