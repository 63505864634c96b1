/* Every function that holds anything, with its callers and callees. */
#pragma once

#include "measure/measure.h"

/* The result lives in the measure's pool. */
hpa_blame_result *hpa_list_blame(const hpa_measure *measure, bool by_name);

/* Fills `blames` for several measures of one selection, which is faster than one at a time. */
void hpa_list_blames(const hpa_measure *const *measures, size_t count,
                     const hpa_blame_result **blames);

const hpa_measure *hpa_blame_measure(const hpa_blame_result *blame);
