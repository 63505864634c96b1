/* How far two figures can differ by chance: between runs of one program, or by sampling. */
#pragma once

#include "base/pool.h"

/* One figure over the runs of one build. */
typedef struct {
    size_t runs;
    double median, least, most;
    double squares; /* the sum of squared distances from the mean */
} hpa_spread;

/* Reorders `values`, of which there is at least one. */
hpa_spread hpa_spread_of(double *values, size_t count);

/* The index of the median value, or of the higher of the two that make it. */
size_t hpa_middle_run(const double *values, size_t count);

/* The most by which the medians of two builds differ by chance, going by the spread within each:
 * four standard errors. 0 if neither has two runs. `old` may have no runs, for one median alone. */
double hpa_run_noise(hpa_spread old, hpa_spread newer);

/* The variance of the median of so many runs, which each have this variance. */
double hpa_median_variance(double variance, size_t runs);

/* The most by which any of `count` estimates of this variance is off by chance: three standard
 * deviations for one, and more for many, so that all of them hold 99 times in 100. */
double hpa_sampling_noise(double variance, size_t count);
