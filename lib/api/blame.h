/* Every function that holds anything, with its callers and callees. */
#pragma once

#include "measure/measure.h"

/* The result lives in the measure's pool. */
hpa_blame_result *hpa_list_blame(const hpa_measure *measure, bool by_name);

const hpa_measure *hpa_blame_measure(const hpa_blame_result *blame);
