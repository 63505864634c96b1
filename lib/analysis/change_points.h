/* Where a value changes over a series of builds: in a step, or in a drift over several. */
#pragma once

#include "analysis/exact_steps.h"

#include <math.h>

/* In the order of their first builds. Noise alone gives none. Sets `has_flips` if it took a value
 * that keeps flipping between levels for noise; otherwise it leaves that alone. */
hpa_shifts hpa_shifts_of(hpa_pool *pool, const hpa_build_series *series, bool *has_flips);

/* The standard deviation between builds that changed nothing. Steps and drifts do not add to it. */
double hpa_noise_between_builds(hpa_pool *pool, const double *values, size_t count);

/* How much of a shift has happened by a build, from 0 to 1. */
static inline double hpa_progress_of(const hpa_shift *shift, size_t build)
{
    return build < shift->first ? 0
           : build >= shift->last
               ? 1
               : (double)(build + 1 - shift->first) / (double)(shift->last + 1 - shift->first);
}

/* A fit is not exact to the last digit, and a change of just the least size must count. */
static inline bool hpa_reaches_least_size(double size, double least)
{
    static const double ROUNDING = 1e-9;
    return fabs(size) >= least * (1 - ROUNDING);
}
