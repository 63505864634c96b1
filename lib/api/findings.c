#include "api/findings.h"

#include "analysis/findings.h"
#include "analysis/findings_binaries.h"
#include "api/entries.h"
#include "measure/selection_peak.h"

hpa_findings_result *hpa_list_findings(const hpa_measure *measure, const hpa_ranking *sites)
{
    hpa_pool *pool = measure->pool;
    hpa_findings_result *result = HPA_NEW(pool, hpa_findings_result, 1);
    *result = (hpa_findings_result){pool, hpa_findings_of(measure, sites),
                                    hpa_is_mostly_nameless(measure)};
    hpa_functions functions = hpa_functions_of(pool, measure->selection);
    HPA_EACH (finding, result->entries)
        finding->function = finding->symbol ? hpa_function_of(&functions, finding->symbol) : NULL;
    return result;
}

hpa_sites_result *hpa_list_modules(const hpa_measure *measure)
{
    hpa_pool *pool = measure->pool;
    hpa_select_options options = measure->selection->options;
    options.by = HPA_BY_MODULE;
    const hpa_selection *selection = hpa_select(pool, measure->selection->profile, &options);
    hpa_measure *by_module = HPA_NEW(pool, hpa_measure, 1);
    *by_module = measure->snapshot ? hpa_measure_snapshot(pool, selection, measure->snapshot)
                                   : hpa_measure_metric(pool, selection, measure->metric);
    return hpa_list_sites(by_module, hpa_rank_sites(by_module), (hpa_row_limits){0});
}

static void *make_findings(hpa_pool *pool, const void *arguments)
{
    const hpa_analysis_call *call = arguments;
    hpa_measure measure = hpa_measure_highest(pool, call->selection, call->options->choices,
                                              hpa_selection_peak_of(pool, call->selection));
    hpa_ranking sites = hpa_rank_sites(&measure);
    return hpa_list_findings(&measure, &sites);
}

HPA_DEFINE_RESULT(findings, hpa_finding)
