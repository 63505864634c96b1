/* The sampling variance of a measure's figures; model/sampling.h says how it is derived. */
#pragma once

#include "measure/measure.h"
#include "model/sampling.h"

/* The mean bytes between two samples of a measure. 0 if its figures are exact. */
uint64_t hpa_measure_period(const hpa_measure *measure);

/* That of any sum of rows is the sum of theirs, and hpa_margin turns it into a "±". */
double hpa_row_variance(const hpa_measure *measure, size_t row);
double hpa_total_variance(const hpa_measure *measure);

/* By symbol: of what it allocates itself, or with `inclusive` of all stacks that it is in. NULL if
 * the measure is exact. */
double *hpa_symbol_variances(const hpa_measure *measure, bool inclusive);
