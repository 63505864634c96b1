#include "api/figure_changes.h"

#include "analysis/verdict.h"
#include "api/builds.h"

#include <math.h>

typedef struct {
    const hpa_build *builds;
    hpa_matchings matchings;
    hpa_budget budget; /* of the figure in hand */
    hpa_figure_changes result;
} comparing;

/* The gate measures the figure, as for a budget that allows no growth, so the two always agree. */
static void compare_figure(hpa_pool *pool, void *argument)
{
    comparing *self = argument;
    const hpa_verdict *verdict =
        hpa_judge(pool, self->budget, self->builds, &self->matchings, true);
    if (verdict->unlike) {
        self->result.unlike = verdict->unlike;
        return;
    }
    const hpa_measure *measure = verdict->measures[HPA_NEWER].items;
    double old = verdict->values[HPA_OLD], newer = verdict->values[HPA_NEWER];
    hpa_figure_change figure = {
        .metric = self->budget.name,
        .title = hpa_budget_title(pool, &self->budget, measure->selection->profile),
        .pattern = self->budget.pattern,
        .values = {old, newer},
        .is_certain = old != newer && fabs(newer - old) > verdict->noise
                      && (verdict->bounds.lower > old || verdict->bounds.upper < old),
        .has_noise = verdict->noise > 0,
        .measure = measure};
    if (old != newer && hpa_has_stacks(verdict, HPA_OLD) && hpa_has_stacks(verdict, HPA_NEWER)) {
        figure.changes =
            hpa_list_changed_functions(pool, hpa_diff_of_verdict(pool, verdict, &self->matchings));
    }
    HPA_PUSH(pool, self->result.figures, figure);
}

static void add_figure(hpa_pool *pool, comparing *self, const char *metric, const char *pattern)
{
    HPA_EACH (known, self->result.figures)
        if (hpa_same(known->metric, metric) && hpa_same(known->pattern, pattern))
            return;
    self->budget.text = self->budget.name = metric;
    self->budget.pattern = pattern;
    if (!hpa_attempt(pool, compare_figure, self) && hpa_failure(pool)->status != HPA_UNSUPPORTED)
        hpa_fail_again(pool);
}

hpa_figure_changes hpa_compare_figures(hpa_pool *pool, const hpa_comparison_call *call,
                                       bool is_with_previous_build)
{
    static const hpa_metric USUAL[] = {HPA_PEAK_BYTES, HPA_END_BYTES, HPA_TOTAL_BYTES,
                                       HPA_TOTAL_BLOCKS};
    comparing self = {.builds = hpa_builds_of(pool, call),
                      .matchings = {.pool = pool},
                      .budget = {.is_growth = true, .is_step = is_with_previous_build}};
    for (size_t i = 0; i < HPA_COUNT(USUAL); i++)
        add_figure(pool, &self, hpa_metric_table[USUAL[i]].name, NULL);
    HPA_EACH (budget, call->options->budgets)
        add_figure(pool, &self, budget->name, budget->pattern);
    if (!self.result.figures.count && !self.result.unlike)
        self.result.unlike = "The two recordings have no main figure in common";
    return self.result;
}
