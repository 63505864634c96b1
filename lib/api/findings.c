#include "api/findings.h"

#include "api/handle.h"

hpa_findings_result *hpa_list_findings(const hpa_sites_result *sites)
{
    hpa_pool *pool = sites->measure->pool;
    hpa_findings_result *result = HPA_NEW(pool, hpa_findings_result, 1);
    *result = (hpa_findings_result){pool, hpa_findings_of(sites->measure, &sites->all)};
    hpa_functions functions = hpa_functions_of(pool, sites->measure->selection);
    HPA_EACH (finding, result->entries)
        finding->function = finding->symbol ? hpa_function_of(&functions, finding->symbol) : NULL;
    return result;
}

static void *make_findings(hpa_pool *pool, const void *arguments)
{
    const hpa_analysis_call *call = arguments;
    return hpa_list_findings(hpa_list_chosen_sites(pool, call->selection, call->options->choices,
                                                   hpa_limits_of(call->options)));
}

hpa_findings_result *hpa_findings_new(const hpa_selection *selection, const hpa_options *options,
                                      hpa_error *error)
{
    return hpa_make_handle(
        make_findings, &(hpa_analysis_call){selection, hpa_options_or_defaults(options)}, error);
}

const hpa_finding *hpa_findings_at(const hpa_findings_result *findings, size_t index)
{
    return HPA_ITEM_AT(findings->entries, index);
}

void hpa_findings_free(hpa_findings_result *findings)
{
    if (findings)
        hpa_pool_free(findings->pool);
}
