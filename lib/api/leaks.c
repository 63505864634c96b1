#include "api/leaks.h"

#include "analysis/leaks.h"
#include "api/entries.h"
#include "measure/usage.h"
#include "readers/formats.h"

void hpa_require_leaks(hpa_pool *pool, const hpa_profile *profile)
{
    if (hpa_has(profile, HPA_LAST_BYTES) && !hpa_has(profile, HPA_END_BYTES))
        hpa_fail(pool, HPA_UNSUPPORTED,
                 "Massif's last snapshot is not taken at the exit, so it cannot tell leaks; record "
                 "with %s",
                 hpa_profilers_recording(pool, HPA_END_BYTES));
    hpa_require_metric(pool, profile, HPA_END_BYTES);
}

hpa_leaks_result *hpa_list_leaks(hpa_pool *pool, const hpa_selection *selection, bool is_by_stack,
                                 bool by_counts, hpa_cutoff cutoff)
{
    hpa_leaks leaks = hpa_leaks_of(pool, selection, is_by_stack ? selection->options.depth : 1,
                                   by_counts ? HPA_END_BLOCKS : HPA_END_BYTES, cutoff);
    hpa_leaks_result *self = HPA_NEW(pool, hpa_leaks_result, 1);
    *self = (hpa_leaks_result){pool, {leaks.entries.items, leaks.entries.count, 0}, leaks.total};
    return self;
}

static void *make_leaks(hpa_pool *pool, const void *arguments)
{
    const hpa_analysis_call *call = arguments;
    hpa_require_leaks(pool, call->selection->profile);
    hpa_metric order = hpa_usage_metric(pool, call->selection->profile, call->options->choices,
                                        HPA_END_BYTES, "leaks");
    hpa_require_metric(pool, call->selection->profile, order);
    return hpa_list_leaks(pool, call->selection, hpa_option_is_given(call->options, "depth"),
                          hpa_metric_table[order].dimension == HPA_IN_BLOCKS,
                          hpa_cutoff_of(hpa_limits_of(call->options), 0, 0));
}

HPA_DEFINE_RESULT(leaks, hpa_leak_entry)
