/* The two sides of a comparison. Each side has one or more runs. */
#pragma once

#include "measure/measure.h"
#include "measure/noise.h"

enum { HPA_OLD, HPA_NEWER, HPA_SIDES };

typedef HPA_VEC(const hpa_selection *) hpa_selections;
typedef HPA_VEC(hpa_measure) hpa_measures;

static inline uint64_t hpa_distance_between(uint64_t old, uint64_t newer)
{
    return HPA_MAX(old, newer) - HPA_MIN(old, newer);
}

static inline hpa_run_values hpa_run_values_of(hpa_spread spread)
{
    return (hpa_run_values){spread.runs, spread.median, spread.least, spread.most};
}
