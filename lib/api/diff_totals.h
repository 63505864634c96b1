/* Compares the totals of two builds in every metric that they record. */
#pragma once

#include "measure/sides.h"

/* A public entry, and what a view needs to format its values. */
typedef struct {
    hpa_diff_total entry;
    hpa_dimension dimension;
} hpa_compared_total;
typedef HPA_VEC(hpa_compared_total) hpa_compared_totals;

hpa_compared_totals hpa_compare_totals(hpa_pool *pool, const hpa_measures runs[HPA_SIDES]);

/* A metric's title. Under a filter, "peak-bytes" is "At the peak". */
const char *hpa_compared_title(const hpa_selection *selection, hpa_metric metric);
