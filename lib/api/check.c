#include "api/check.h"

#include "analysis/advice.h"
#include "api/builds.h"
#include "api/handle.h"

void hpa_require_budgets(hpa_pool *pool, const hpa_options *options, bool has_baseline)
{
    const char *growth = hpa_option_name(pool, "max-growth");
    if (!options->budgets.count)
        hpa_fail(pool, HPA_UNSUPPORTED,
                 "there is no budget to check; give %s peak-bytes=64MiB, or %s peak-bytes=5%% and "
                 "a baseline",
                 hpa_option_name(pool, "max"), growth);
    HPA_EACH (budget, options->budgets)
        if (budget->is_growth && !has_baseline)
            hpa_fail(pool, HPA_UNSUPPORTED, "%s needs a baseline", growth);
}

void hpa_require_whole_baseline(hpa_pool *pool, const hpa_profile *baseline)
{
    if (hpa_shows(&baseline->coverage, HPA_SHOWS_END))
        return;
    const hpa_note *cut = hpa_find_note(&baseline->warnings, hpa_omission_table[HPA_CUT_OFF].code);
    hpa_fail(pool, HPA_BAD_INPUT, "%s; a cut-off profile cannot be a baseline",
             cut ? cut->message : hpa_name_of(baseline));
}

/* A copy that does not point into the options. */
static hpa_budget kept_budget(hpa_pool *pool, hpa_budget budget)
{
    budget.text = hpa_copy(pool, hpa_text_of(budget.text));
    budget.name = hpa_copy(pool, hpa_text_of(budget.name));
    budget.pattern = budget.pattern ? hpa_copy(pool, hpa_text_of(budget.pattern)) : NULL;
    return budget;
}

static hpa_check_entry entry_of(hpa_pool *pool, const hpa_verdict *verdict)
{
    bool is_undecided = verdict->result == HPA_UNDECIDED;
    return (hpa_check_entry){.budget = verdict->budget.text,
                             .is_kept = verdict->result == HPA_KEPT,
                             .is_exceeded = verdict->result == HPA_EXCEEDED,
                             .why_undecided =
                                 is_undecided ? hpa_why_undecided(pool, verdict) : NULL,
                             .value = verdict->values[HPA_NEWER],
                             .limit = verdict->limit,
                             .has_baseline = verdict->has_baseline,
                             .baseline = verdict->values[HPA_OLD],
                             .site = verdict->site,
                             .warning = is_undecided ? NULL : hpa_noise_warning(pool, verdict)};
}

static void *make_check(hpa_pool *pool, const void *arguments)
{
    const hpa_comparison_call *call = arguments;
    hpa_require_budgets(pool, call->options, call->runs[HPA_OLD].count > 0);
    if (!call->runs[HPA_NEWER].count)
        hpa_fail(pool, HPA_UNSUPPORTED, "there is no run to check");
    HPA_EACH (run, call->runs[HPA_OLD])
        hpa_require_whole_baseline(pool, (*run)->profile);
    const hpa_build *builds = hpa_builds_of(pool, call);
    hpa_require_working_filters(pool, &builds[HPA_NEWER].runs);
    /* A budget on the RSS covers whatever lies outside the heap. */
    bool is_heap_only = call->options->is_heap_only;
    HPA_EACH (budget, call->options->budgets)
        is_heap_only |= hpa_is_rss_budget(budget);
    hpa_check_result *self = HPA_NEW(pool, hpa_check_result, 1);
    self->pool = pool;
    for (int is_growth = 0; is_growth < 2; is_growth++) {
        HPA_EACH (budget, call->options->budgets) {
            if (budget->is_growth != is_growth)
                continue;
            const hpa_verdict *verdict =
                hpa_judge(pool, kept_budget(pool, *budget), builds, is_heap_only);
            HPA_PUSH(pool, self->verdicts, verdict);
            HPA_PUSH(pool, self->entries, entry_of(pool, verdict));
        }
    }
    return self;
}

hpa_check_result *hpa_check_new(const hpa_selection *const *old_runs, size_t old_count,
                                const hpa_selection *const *new_runs, size_t new_count,
                                const hpa_options *options, hpa_error *error)
{
    hpa_comparison_call call = hpa_comparison_of(old_runs, old_count, new_runs, new_count, options);
    return hpa_make_handle(make_check, &call, error);
}

const hpa_check_entry *hpa_check_at(const hpa_check_result *check, size_t index)
{
    return HPA_ITEM_AT(check->entries, index);
}

void hpa_check_free(hpa_check_result *check)
{
    if (check)
        hpa_pool_free(check->pool);
}
