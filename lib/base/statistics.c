#include "base/statistics.h"

#include <math.h>

/* Moves the values below `limit`, and also those equal to it if asked, to the front, and returns
 * how many they are. Each value is swapped in any case: which side it belongs to is as good as
 * random, and a wrong guess of the processor costs more than the swap. */
static inline size_t move_to_front(double *values, size_t count, double limit, bool takes_equal)
{
    size_t front = 0;
    for (size_t i = 0; i < count; i++) {
        double value = values[i];
        values[i] = values[front];
        values[front] = value;
        front += takes_equal ? !(value > limit) : value < limit;
    }
    return front;
}

/* Quickselect: puts the value of this rank in its sorted place, with none larger before it and none
 * smaller after it. */
static double select_rank(double *values, size_t count, size_t rank)
{
    while (count > 1) {
        double pivot = values[rank];
        size_t below = move_to_front(values, count, pivot, false);
        if (rank < below) {
            count = below;
            continue;
        }
        size_t passed = below + move_to_front(values + below, count - below, pivot, true);
        if (rank < passed)
            break;
        values += passed;
        count -= passed;
        rank -= passed;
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

typedef struct {
    size_t rising, falling;
} pair_counts;

/* A run of equal values is compared with the points before it only once. */
static pair_counts count_changed_pairs(const hpa_data_point *points, size_t count)
{
    pair_counts all = {0}, own = {0};
    for (size_t later = 1; later < count; later++) {
        if (points[later].y != points[later - 1].y) {
            own = (pair_counts){0};
            for (size_t earlier = 0; earlier < later; earlier++) {
                own.rising += points[earlier].y < points[later].y;
                own.falling += points[earlier].y > points[later].y;
            }
        }
        all.rising += own.rising;
        all.falling += own.falling;
    }
    return all;
}

hpa_fitted_line hpa_fit_line(const hpa_data_point *points, size_t count)
{
    enum { MOST = HPA_MOST_FITTED_POINTS };
    if (count < 2)
        return (hpa_fitted_line){.intercept = count ? points->y : 0};
    hpa_data_point taken[MOST];
    size_t used = HPA_MIN(count, MOST);
    for (size_t i = 0; i < used; i++)
        taken[i] = points[i * (count - 1) / (used - 1)];

    double values[MOST * (MOST - 1) / 2];
    size_t pairs = used * (used - 1) / 2;
    pair_counts changed = count_changed_pairs(taken, used);
    hpa_fitted_line line = {.tau =
                                ((double)changed.rising - (double)changed.falling) / (double)pairs};
    /* Most sites stay level for most of a run, and then the median is 0 without a search. */
    if (2 * HPA_MAX(changed.rising, changed.falling) >= pairs) {
        double *slope = values;
        for (size_t later = 1; later < used; later++)
            for (size_t earlier = 0; earlier < later; earlier++)
                *slope++ =
                    (taken[later].y - taken[earlier].y) / (taken[later].x - taken[earlier].x);
        line.slope = hpa_median(values, pairs);
    }
    for (size_t i = 0; i < used; i++)
        values[i] = taken[i].y - line.slope * taken[i].x;
    line.intercept = hpa_median(values, used);
    line.scatter = hpa_robust_deviation(values, used);
    return line;
}
