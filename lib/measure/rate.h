/* Allocation over time: of the whole selection, and by allocation site. */
#pragma once

#include "measure/measure.h"

/* The time between two snapshots, in ticks, and what was allocated in it. */
typedef hpa_rate_entry hpa_interval;

typedef struct {
    HPA_VEC(hpa_interval) intervals; /* they adjoin, none is empty, and they add up to the totals */
    hpa_metric metric;               /* total-bytes or total-blocks: what `values` counts */
    hpa_ids sites;
    uint64_t *values;   /* for each interval: one for each site, then the rest */
    size_t other_sites; /* how many make up that rest */
} hpa_rates;

bool hpa_has_rates(const hpa_profile *profile);

/* Says which profiler records them. */
void hpa_require_rates(hpa_pool *pool, const hpa_profile *profile);

/* Without sites. An unfiltered selection has an interval for each snapshot, a filtered one for
 * each detailed snapshot. */
hpa_rates hpa_rates_of(hpa_pool *pool, const hpa_selection *selection, hpa_metric metric);

/* Between detailed snapshots: at most `most` sites, those with the highest rates first, that each
 * at some time reach `percent` of the highest rate of all together. */
hpa_rates hpa_site_rates(hpa_pool *pool, const hpa_selection *selection, hpa_metric metric,
                         size_t most, double percent);

static inline uint64_t hpa_interval_value(const hpa_rates *rates, size_t interval)
{
    const hpa_interval *own = &rates->intervals.items[interval];
    return rates->metric == HPA_TOTAL_BYTES ? own->bytes : own->blocks;
}

/* `band` may be the count of sites, for the rest. */
static inline uint64_t hpa_site_rate_value(const hpa_rates *rates, size_t interval, size_t band)
{
    return rates->values[interval * (rates->sites.count + 1) + band];
}

/* The unit of time that rates are given in. */
typedef struct {
    double ticks;
    const char *name; /* follows "per": "second", "1,000 events" */
} hpa_rate_unit;

hpa_rate_unit hpa_rate_unit_of(hpa_pool *pool, const hpa_profile *profile);

static inline double hpa_rate(hpa_rate_unit unit, const hpa_interval *interval, uint64_t amount)
{
    return (double)amount * unit.ticks / (double)(interval->end - interval->start);
}

/* The first interval with the highest rate. */
size_t hpa_busiest_interval(const hpa_rates *rates);
