/* The intervals of measure/rate.h as a public result. */
#include "api/entries.h"
#include "measure/rate.h"

struct hpa_rates_result {
    hpa_pool *pool;
    HPA_VEC(hpa_rate_entry) entries;
};

static void *make_rates(hpa_pool *pool, const void *arguments)
{
    const hpa_analysis_call *call = arguments;
    hpa_rates_result *self = HPA_NEW(pool, hpa_rates_result, 1);
    self->pool = pool;
    hpa_rates rates = hpa_rates_of(pool, call->selection, HPA_TOTAL_BYTES);
    self->entries.items = rates.intervals.items;
    self->entries.count = rates.intervals.count;
    return self;
}

HPA_DEFINE_RESULT(rates, hpa_rate_entry)
