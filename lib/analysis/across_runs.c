#include "analysis/across_runs.h"

#include <math.h>

/* The spread of the number at `offset` in each run's figure. */
static hpa_spread spread_at(const hpa_figure *figures, size_t runs, double *values, size_t offset)
{
    for (size_t run = 0; run < runs; run++)
        memcpy(&values[run], (const char *)&figures[run] + offset, sizeof(double));
    return hpa_spread_of(values, runs);
}

hpa_spread hpa_spread_of_figures(const hpa_build *build, const hpa_figure *figures, double *values)
{
    return spread_at(figures, build->runs.count, values, offsetof(hpa_figure, value));
}

/* The middle run's figure, with the median of each number. Bounds stay bounds under a median. */
static hpa_figure median_figure(const hpa_figure *figures, size_t runs, double *values)
{
    static const size_t NUMBERS[] = {
        offsetof(hpa_figure, value),          offsetof(hpa_figure, variance),
        offsetof(hpa_figure, sure.lower),     offsetof(hpa_figure, sure.upper),
        offsetof(hpa_figure, possible.lower), offsetof(hpa_figure, possible.upper),
        offsetof(hpa_figure, at_once.lower),  offsetof(hpa_figure, at_once.upper)};
    for (size_t run = 0; run < runs; run++)
        values[run] = figures[run].value;
    hpa_figure typical = figures[hpa_middle_run(values, runs)];
    for (size_t i = 0; runs > 1 && i < HPA_COUNT(NUMBERS); i++) {
        hpa_spread own = spread_at(figures, runs, values, NUMBERS[i]);
        /* If one run has no upper bound, the median has none either. */
        double median = isinf(own.most) ? own.most : own.median;
        memcpy((char *)&typical + NUMBERS[i], &median, sizeof median);
    }
    typical.variance = hpa_median_variance(typical.variance, runs);
    return typical;
}

static hpa_range widened(hpa_range range, hpa_range other, bool adds_up)
{
    return (hpa_range){fmin(range.lower, other.lower),
                       adds_up ? range.upper + other.upper : fmax(range.upper, other.upper)};
}

static hpa_build_figure enclosing_figure(const hpa_build *build, const hpa_figure *figures,
                                         bool takes_highest)
{
    size_t shown = 0;
    for (size_t run = 1; run < build->runs.count; run++)
        if (takes_highest ? figures[run].value > figures[shown].value
                          : figures[run].value < figures[shown].value)
            shown = run;
    bool adds_up = hpa_may_add_up(build);
    hpa_figure all = hpa_held_at_once(figures[shown]);
    for (size_t run = 0; run < build->runs.count; run++) {
        if (run == shown)
            continue;
        hpa_figure other = hpa_held_at_once(figures[run]);
        all.sure = widened(all.sure, other.sure, adds_up);
        all.possible = widened(all.possible, other.possible, adds_up);
        all.variance = adds_up ? all.variance + other.variance : fmax(all.variance, other.variance);
    }
    return (hpa_build_figure){all, shown};
}

hpa_build_figure hpa_figure_across_runs(const hpa_build *build, const hpa_figure *figures,
                                        double *values, bool takes_highest)
{
    size_t runs = build->runs.count;
    hpa_build_figure result =
        build->relation == HPA_REPEATS
            ? (hpa_build_figure){median_figure(figures, runs, values), HPA_MEDIAN_RUN}
            : enclosing_figure(build, figures, takes_highest);
    for (size_t run = 0; run < runs; run++) {
        result.figure.gaps |= figures[run].gaps;
        result.figure.omissions |= figures[run].omissions;
        result.figure.period = fmax(result.figure.period, figures[run].period);
    }
    return result;
}
