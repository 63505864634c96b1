#include "measure/noise.h"

#include "base/statistics.h"

#include <math.h>

/* The deviation is itself estimated from a few runs, so three errors would be too few. */
enum { STANDARD_ERRORS = 4, LEAST_DEVIATIONS = 3 };

hpa_spread hpa_spread_of(double *values, size_t count)
{
    hpa_spread spread = {.runs = count, .least = values[0], .most = values[0]};
    /* Distances from the first value are exactly 0 for equal runs, whatever their size. */
    double mean = 0;
    for (size_t i = 0; i < count; i++) {
        mean += (values[i] - values[0]) / (double)count;
        spread.least = fmin(spread.least, values[i]);
        spread.most = fmax(spread.most, values[i]);
    }
    for (size_t i = 0; i < count; i++)
        spread.squares += (values[i] - values[0] - mean) * (values[i] - values[0] - mean);
    spread.median = hpa_median(values, count);
    return spread;
}

/* The value that a sort would put at count / 2. Halving the range of values finds it in a few
 * passes, and needs no copy of them. */
static double middle_value(const double *values, size_t count)
{
    double least = values[0], most = values[0];
    for (size_t run = 1; run < count; run++) {
        least = fmin(least, values[run]);
        most = fmax(most, values[run]);
    }
    while (least < most) {
        double half = least + (most - least) / 2, pivot = half < most ? half : least, under = least,
               over = most;
        size_t below = 0;
        for (size_t run = 0; run < count; run++) {
            below += values[run] <= pivot;
            if (values[run] <= pivot)
                under = fmax(under, values[run]);
            else
                over = fmin(over, values[run]);
        }
        if (below > count / 2)
            most = under;
        else
            least = over;
    }
    return least;
}

size_t hpa_middle_run(const double *values, size_t count)
{
    double middle = middle_value(values, count);
    size_t rank = 0, run = 0;
    for (size_t other = 0; other < count; other++)
        rank += values[other] < middle;
    /* Equal values rank in the order of their runs. */
    for (; run + 1 < count; run++)
        if (values[run] == middle && rank++ == count / 2)
            break;
    return run;
}

/* The median of one or two values is their mean. Beyond that its variance is up to pi / 2 times
 * the mean's. */
double hpa_median_variance(double variance, size_t runs)
{
    return runs ? variance * (runs > 2 ? M_PI_2 : 1) / (double)runs : 0;
}

double hpa_run_noise(hpa_spread old, hpa_spread newer)
{
    size_t freedom = (old.runs ? old.runs - 1 : 0) + newer.runs - 1;
    double variance = freedom ? (old.squares + newer.squares) / (double)freedom : 0;
    return STANDARD_ERRORS
           * sqrt(hpa_median_variance(variance, old.runs)
                  + hpa_median_variance(variance, newer.runs));
}

/* A normal tail beyond z deviations is about exp(-z * z / 2) / 10 in this range. */
double hpa_sampling_noise(double variance, size_t count)
{
    return sqrt(variance) * fmax(LEAST_DEVIATIONS, sqrt(2 * log(20 * (double)HPA_MAX(count, 1))));
}
