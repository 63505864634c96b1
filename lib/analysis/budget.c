#include "analysis/budget.h"

#include "base/option_name.h"
#include "model/units.h"

#include <math.h>

/* Beyond this share of unattributed memory, a part's figure says too little. */
enum { MOST_UNATTRIBUTED_PERCENT = 10 };

hpa_budget hpa_parse_budget(hpa_pool *pool, const char *text, bool is_growth)
{
    const char *kind = is_growth ? "max-growth" : "max", *option = hpa_option_name(pool, kind),
               *equals = strrchr(text, '=');
    const char *examples = is_growth ? "peak-bytes=5% or peak-bytes:Cache::=1MiB"
                                     : "peak-bytes=64MiB or peak-bytes:Cache::=8MiB";
    if (!equals)
        hpa_fail(pool, HPA_UNSUPPORTED, "%s takes a budget such as %s, not '%s'", option, examples,
                 text);
    hpa_text subject = hpa_between(text, equals), limit = hpa_trim(hpa_text_of(equals + 1));
    const char *colon = hpa_find(subject, ":");
    hpa_budget budget = {
        .text = hpa_format(pool, "%s %s", kind, text),
        .is_growth = is_growth,
        .metric = hpa_metric_named(pool, hpa_trim(colon ? hpa_between(text, colon) : subject)),
        .pattern = colon ? hpa_copy(pool, hpa_trim(hpa_between(colon + 1, equals))) : NULL,
        .is_percentage = hpa_ends(limit, "%")};
    bool is_valid = budget.is_percentage ? is_growth && hpa_take_real(&limit, &budget.percent)
                                               && hpa_equals(hpa_trim(limit), "%")
                                         : hpa_parse_size(limit, &budget.amount);
    if (!is_valid || (budget.pattern && !*budget.pattern))
        hpa_fail(pool, HPA_UNSUPPORTED, "%s takes a budget such as %s, not '%s'", option, examples,
                 text);
    return budget;
}

void hpa_require_working_filters(hpa_pool *pool, const hpa_selection *selection)
{
    const hpa_strings *filters[] = {&selection->options.focus, &selection->options.ignore};
    for (size_t i = 0; i < HPA_COUNT(filters); i++) {
        const char *option = hpa_option_name(pool, i ? "ignore" : "focus");
        HPA_EACH (pattern, *filters[i])
            if (!hpa_matching_frames(pool, selection, *pattern, option))
                hpa_fail(pool, HPA_UNSUPPORTED, "%s '%s' matches no function of the profile",
                         option, *pattern);
    }
    if (!selection->rows.count)
        hpa_fail(pool, HPA_UNSUPPORTED, "%s and %s leave no stack to check",
                 hpa_option_name(pool, "focus"), hpa_option_name(pool, "ignore"));
}

static void require_attribution(hpa_pool *pool, const hpa_selection *selection,
                                const hpa_budget *budget)
{
    const hpa_profile *profile = selection->profile;
    hpa_metric metric = budget->metric == HPA_SPACETIME ? HPA_PEAK_BYTES : budget->metric;
    uint64_t unattributed = profile->totals[metric];
    for (hpa_stack_id record = 0; record < profile->records.count; record++)
        unattributed -= hpa_record_value(profile, record, metric);
    if (unattributed
        && hpa_reaches(unattributed, profile->totals[metric], MOST_UNATTRIBUTED_PERCENT))
        hpa_fail(pool, HPA_UNSUPPORTED,
                 "cannot check '%s' on part of a profile: %s of %s has no stack (record with "
                 "Massif's --detailed-freq=1)",
                 budget->text, hpa_percent(pool, hpa_ratio(unattributed, profile->totals[metric])),
                 hpa_metric_table[metric].name);
}

/* Returns false if the budget's pattern is in none of the selection's stacks. */
static bool measure_subject(hpa_pool *pool, const hpa_selection *selection,
                            const hpa_budget *budget, hpa_measure *measure)
{
    *measure = hpa_measure_metric(pool, selection, budget->metric);
    if (budget->pattern || selection->is_filtered)
        require_attribution(pool, selection, budget);
    if (!budget->pattern)
        return true;
    const bool *matches =
        hpa_matching_frames(pool, selection, budget->pattern, "the budget's pattern");
    bool any = false;
    for (size_t index = 0; index < selection->rows.count; index++) {
        hpa_stack_id record = selection->rows.items[index].record;
        const hpa_record *stack =
            matches && record != HPA_NONE ? &selection->profile->records.items[record] : NULL;
        uint32_t level = 0;
        while (stack && level < stack->depth && !matches[stack->frames[level]])
            level++;
        if (stack && level < stack->depth) {
            any = true;
            continue;
        }
        measure->total -= measure->values[index];
        measure->values[index] = 0;
    }
    return any;
}

static long double value_of(const hpa_measure *measure)
{
    return (long double)measure->total * measure->scale;
}

hpa_verdict *hpa_judge(hpa_pool *pool, hpa_budget budget, const hpa_selection *selection,
                       const hpa_selection *baseline)
{
    hpa_verdict *verdict = HPA_NEW(pool, hpa_verdict, 1);
    verdict->budget = budget;
    if (!measure_subject(pool, selection, &budget, &verdict->measures[HPA_NEWER]))
        hpa_fail(pool, HPA_UNSUPPORTED,
                 "the pattern of '%s' matches no function of the profile; it may be renamed, "
                 "inlined, or below the profiler's threshold",
                 budget.text);
    const char *obstacle =
        baseline
            ? hpa_why_not_comparable(pool, baseline->profile, selection->profile, budget.metric)
            : hpa_format(pool, "there is no %s", hpa_option_name(pool, "baseline"));
    if (obstacle && budget.is_growth)
        hpa_fail(pool, HPA_UNSUPPORTED, "cannot check '%s': %s", budget.text, obstacle);
    verdict->has_baseline = !obstacle;
    if (verdict->has_baseline)
        measure_subject(pool, baseline, &budget, &verdict->measures[HPA_OLD]);

    long double limit = (long double)budget.amount;
    if (budget.is_growth) {
        /* In millionths of a percent, since 0.1 has no exact binary form. */
        long double old = value_of(&verdict->measures[HPA_OLD]);
        limit = old
                + (budget.is_percentage ? old * roundl((long double)budget.percent * 1e6L) / 1e8L
                                        : limit);
    }
    verdict->is_exceeded = value_of(&verdict->measures[HPA_NEWER]) > limit;
    verdict->limit = (double)limit;
    return verdict;
}
