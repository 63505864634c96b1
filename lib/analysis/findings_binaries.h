/* The finding that sites have no names, because a binary is stripped, missing or another build. */
#pragma once

#include "analysis/finder.h"
#include "measure/measure.h"

void hpa_find_missing_names(hpa_finder *finder, const hpa_measure *measure);

/* Whether frames without a name allocate most of the measure. No advice on the code is then given,
 * since the user could not find the code. */
bool hpa_is_mostly_nameless(const hpa_measure *measure);
