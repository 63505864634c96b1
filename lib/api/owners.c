#include "api/owners.h"

#include "analysis/owners.h"
#include "api/entries.h"
#include "measure/selection_peak.h"

hpa_owners_result *hpa_list_owners(const hpa_measure *measure)
{
    hpa_pool *pool = measure->pool;
    hpa_owner_input input = {.measures = {NULL, measure},
                             .function_count = measure->selection->symbols.count,
                             .scale = measure->scale};
    hpa_owners owners = hpa_owners_of(pool, input, hpa_measured_by(measure), 0);
    hpa_owners_result *self = HPA_NEW(pool, hpa_owners_result, 1);
    *self = (hpa_owners_result){pool, measure, {owners.items, owners.count, 0}};
    return self;
}

static void *make_owners(hpa_pool *pool, const void *arguments)
{
    const hpa_analysis_call *call = arguments;
    hpa_measure *measure = HPA_NEW(pool, hpa_measure, 1);
    *measure = hpa_measure_highest(pool, call->selection, call->options->choices,
                                   hpa_selection_peak_of(pool, call->selection));
    return hpa_list_owners(measure);
}

HPA_DEFINE_RESULT(owners, hpa_owner_entry)
