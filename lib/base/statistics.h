/* Statistics that a few wild values do not move. */
#pragma once

#include "base/pool.h"

/* These reorder `values`. Each is 0 for no values. */
double hpa_quantile(double *values, size_t count, double share);
double hpa_median(double *values, size_t count);

/* The median distance from the median, scaled so that for normal noise it is the standard
 * deviation. Overwrites `values`. */
double hpa_robust_deviation(double *values, size_t count);

typedef struct {
    double x, y;
} hpa_data_point;

typedef struct {
    double slope, intercept;
    double scatter; /* the robust deviation of the points from the line */
    double tau;     /* Kendall's: the share of pairs that rise, less the share that fall */
} hpa_fitted_line;

enum { HPA_MOST_FITTED_POINTS = 64 };

/* The Theil-Sen line: its slope is the median of the slopes between all pairs of points. `x` must
 * rise. Of more than HPA_MOST_FITTED_POINTS, that many are taken at even steps. */
hpa_fitted_line hpa_fit_line(const hpa_data_point *points, size_t count);

static inline double hpa_line_at(hpa_fitted_line line, double x)
{
    return line.intercept + line.slope * x;
}
