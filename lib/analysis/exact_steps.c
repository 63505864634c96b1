#include "analysis/exact_steps.h"

#include <math.h>

/* A deterministic program still differs by a few bytes, such as the length of a process id. */
static bool are_alike(const hpa_build_series *series, size_t a, size_t b)
{
    enum { PARTS_OF_LEAST = 100 };
    return fabs(series->values[a] - series->values[b]) <= series->least[a] / PARTS_OF_LEAST;
}

static bool is_step(const hpa_build_series *series, size_t build)
{
    return fabs(series->values[build] - series->values[build - 1]) >= series->least[build - 1];
}

/* At least a quarter of the builds repeat the value before them, and it is not an estimate. */
static bool is_repeatable(const hpa_build_series *series)
{
    size_t repeats = 0;
    for (size_t i = 0; i < series->count; i++) {
        if (series->deviations && series->deviations[i] > 0)
            return false;
        repeats += i && are_alike(series, i - 1, i);
    }
    return 4 * repeats >= series->count - 1;
}

static bool is_earlier_level(const hpa_build_series *series, size_t build)
{
    enum { REACH = 50 };
    for (size_t i = build - HPA_MIN(build, REACH); i < build; i++)
        if (are_alike(series, i, build))
            return true;
    return false;
}

bool hpa_keeps_flipping(const hpa_build_series *series)
{
    /* One or two changes that the next build took back are reverted commits. */
    enum { FEWEST_BLIPS = 3, FEWEST_RETURNS = 4 };
    if (!is_repeatable(series))
        return false;
    size_t returns = 0, blips = 0;
    for (size_t i = 2; i < series->count; i++) {
        returns += is_step(series, i) && is_earlier_level(series, i);
        blips += is_step(series, i) && are_alike(series, i - 2, i);
    }
    return blips >= FEWEST_BLIPS
           || (blips && returns >= HPA_MAX(FEWEST_RETURNS, series->count / 4));
}

hpa_shifts hpa_exact_steps(hpa_pool *pool, const hpa_build_series *series)
{
    /* Where this many builds in a row differ, the value drifts or has become noisy. */
    enum { LONGEST_RUN = 8 };
    hpa_shifts steps = {0};
    if (!is_repeatable(series))
        return steps;
    for (size_t start = 1, end; start < series->count; start = end + 1) {
        for (end = start; end < series->count && !are_alike(series, end - 1, end);)
            end++;
        for (size_t i = start; i < end && end - start < LONGEST_RUN; i++)
            if (is_step(series, i))
                HPA_PUSH(pool, steps,
                         (hpa_shift){i, i, series->values[i] - series->values[i - 1], 0});
    }
    return steps;
}
