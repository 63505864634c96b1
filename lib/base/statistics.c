#include "base/statistics.h"

#include <math.h>

/* Hoare's selection: puts the value of this rank in its sorted place, with none larger before it
 * and none smaller after it. */
static double select_rank(double *values, size_t count, size_t rank)
{
    ptrdiff_t low = 0, high = (ptrdiff_t)count - 1, wanted = (ptrdiff_t)rank;
    while (low < high) {
        double pivot = values[wanted];
        ptrdiff_t left = low, right = high;
        while (left <= right) {
            while (values[left] < pivot)
                left++;
            while (pivot < values[right])
                right--;
            if (left > right)
                break;
            double moved = values[left];
            values[left++] = values[right];
            values[right--] = moved;
        }
        low = right < wanted ? left : low;
        high = wanted < left ? right : high;
    }
    return values[rank];
}

double hpa_quantile(double *values, size_t count, double share)
{
    if (!count)
        return 0;
    double position = share * (double)(count - 1);
    size_t rank = (size_t)position;
    double below = select_rank(values, count, rank), fraction = position - (double)rank;
    if (fraction == 0)
        return below;
    double above = values[rank + 1];
    for (size_t i = rank + 2; i < count; i++)
        above = HPA_MIN(above, values[i]);
    return below + (above - below) * fraction;
}

double hpa_median(double *values, size_t count)
{
    return hpa_quantile(values, count, 0.5);
}

double hpa_robust_deviation(double *values, size_t count)
{
    static const double DEVIATIONS_PER_MEDIAN_DISTANCE = 1.4826;
    double median = hpa_median(values, count);
    for (size_t i = 0; i < count; i++)
        values[i] = fabs(values[i] - median);
    return DEVIATIONS_PER_MEDIAN_DISTANCE * hpa_median(values, count);
}

hpa_fitted_line hpa_fit_line(const hpa_data_point *points, size_t count)
{
    enum { MOST = HPA_MOST_FITTED_POINTS };
    if (count < 2)
        return (hpa_fitted_line){.intercept = count ? points->y : 0};
    hpa_data_point taken[MOST];
    size_t used = HPA_MIN(count, MOST), pairs = 0;
    for (size_t i = 0; i < used; i++)
        taken[i] = points[i * (count - 1) / (used - 1)];

    double values[MOST * (MOST - 1) / 2];
    int balance = 0;
    for (size_t later = 1; later < used; later++) {
        for (size_t earlier = 0; earlier < later; earlier++) {
            double rise = taken[later].y - taken[earlier].y;
            values[pairs++] = rise / (taken[later].x - taken[earlier].x);
            balance += HPA_ORDER(rise, 0);
        }
    }
    hpa_fitted_line line = {.slope = hpa_median(values, pairs), .tau = balance / (double)pairs};
    for (size_t i = 0; i < used; i++)
        values[i] = taken[i].y - line.slope * taken[i].x;
    line.intercept = hpa_median(values, used);
    line.scatter = hpa_robust_deviation(values, used);
    return line;
}
