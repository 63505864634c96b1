/* The two sides of a comparison. Each side has one or more runs. */
#pragma once

#include "measure/measure.h"
#include "measure/noise.h"

enum { HPA_OLD, HPA_NEWER, HPA_SIDES };

typedef HPA_VEC(const hpa_selection *) hpa_selections;
typedef HPA_VEC(hpa_measure) hpa_measures;

/* NULL if the two profiles' values of a metric can be compared; otherwise why they cannot. */
const char *hpa_why_not_comparable(hpa_pool *pool, const hpa_profile *old, const hpa_profile *newer,
                                   hpa_metric metric);

/* The metric that `choice` names, or the best that both have. Fails if it does not compare. */
hpa_metric hpa_shared_metric(hpa_pool *pool, const hpa_profile *old, const hpa_profile *newer,
                             const char *choice);

static inline uint64_t hpa_distance_between(uint64_t old, uint64_t newer)
{
    return HPA_MAX(old, newer) - HPA_MIN(old, newer);
}

static inline uint64_t hpa_distance(const uint64_t values[HPA_SIDES])
{
    return hpa_distance_between(values[HPA_OLD], values[HPA_NEWER]);
}

static inline hpa_run_values hpa_run_values_of(hpa_spread spread)
{
    return (hpa_run_values){spread.runs, spread.median, spread.least, spread.most};
}
