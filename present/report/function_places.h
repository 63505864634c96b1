/* The source lines at which each function stands in the stacks. */
#pragma once

#include "report/analyses.h"

typedef struct {
    hpa_ids places; /* a frame for each line */
    /* By breakdown: the line that holds most. NULL if none holds anything. */
    const hpa_frame *heaviest[HPA_MOST_BREAKDOWNS];
} hpa_function_places;

/* By symbol, and filled only for those that are `wanted`. */
const hpa_function_places *hpa_function_places_of(hpa_pool *pool, const hpa_analyses *analyses,
                                                  const bool *wanted);
