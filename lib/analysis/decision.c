#include "analysis/decision.h"

#include <math.h>

static hpa_result result_of(hpa_range bounds, hpa_range limit)
{
    return bounds.lower > limit.upper    ? HPA_EXCEEDED
           : bounds.upper <= limit.lower ? HPA_KEPT
                                         : HPA_UNDECIDED;
}

/* How far the truth can lie above an estimate. That is further than it can lie below, since a few
 * periods' worth of small blocks can go without any sample. */
static double unsampled(const hpa_trial *self, double variance, const hpa_figure *figure)
{
    return hpa_sampling_noise(variance + figure->period * figure->period, self->tests)
           + figure->unsampled;
}

static void note_causes(hpa_verdict *verdict, const hpa_figure *figure)
{
    verdict->gaps |= figure->gaps;
    verdict->omissions |= figure->omissions;
    verdict->period = fmax(verdict->period, figure->period);
}

static void note_relation(hpa_verdict *verdict, const hpa_build *build)
{
    verdict->gaps |= HPA_BIT(HPA_GAP_RELATION);
    verdict->unrelated = build;
}

/* ---- A limit on size holds for every run ---- */

static void decide_size(const hpa_trial *self, hpa_verdict *verdict)
{
    const hpa_build *build = &self->builds[HPA_NEWER];
    hpa_range worst = {0};
    double sum = 0;
    size_t shown = 0;
    for (size_t run = 0; run < build->runs.count; run++) {
        hpa_figure figure = hpa_held_at_once(self->figures[HPA_NEWER][run]);
        hpa_range bounds = hpa_bounds_of(&figure);
        double noise = hpa_sampling_noise(figure.variance, self->tests),
               above = unsampled(self, figure.variance, &figure);
        bounds = (hpa_range){fmax(bounds.lower - noise, 0), bounds.upper + above};
        if (!run || bounds.lower > worst.lower
            || (bounds.lower == worst.lower && figure.value > verdict->values[HPA_NEWER])) {
            shown = run;
            verdict->values[HPA_NEWER] = figure.value;
            verdict->basis = figure.basis;
            verdict->noise = noise;
        }
        worst = (hpa_range){fmax(worst.lower, bounds.lower), fmax(worst.upper, bounds.upper)};
        sum += bounds.upper;
        verdict->sampling_noise = hpa_may_add_up(build) ? verdict->sampling_noise + above
                                                        : fmax(verdict->sampling_noise, above);
        note_causes(verdict, &figure);
    }
    verdict->judged_runs[HPA_NEWER] = shown;
    verdict->limit = (double)self->budget->amount;
    verdict->bounds = (hpa_range){worst.lower, hpa_may_add_up(build) ? sum : worst.upper};
    if (verdict->bounds.upper > worst.upper)
        note_relation(verdict, build);
    if (build->relation == HPA_REPEATS)
        verdict->noise =
            fmax(verdict->noise, hpa_run_noise((hpa_spread){0}, verdict->spreads[HPA_NEWER]));
    verdict->result = result_of(verdict->bounds, (hpa_range){verdict->limit, verdict->limit});
}

/* ---- A limit on growth ---- */

double hpa_allowed_growth(const hpa_budget *budget, double old)
{
    /* The percentage is taken in millionths, since 0.1 has no exact binary form. */
    return fmax((double)budget->amount,
                budget->percent > 0 ? old * round(budget->percent * 1e6) / 1e8 : 0);
}

typedef struct {
    hpa_range growth;
    hpa_result result;
} judged_growth;

static judged_growth judge_growth(const hpa_trial *self, hpa_figure old, hpa_figure newer)
{
    double variance = old.variance + newer.variance;
    hpa_range growth = hpa_growth_bounds(self->pool, &old, &newer), base = hpa_bounds_of(&old);
    /* An old estimate may be too low for want of samples, just as a new one may. */
    growth.lower -= hpa_sampling_noise(variance + old.period * old.period, self->tests);
    growth.upper += unsampled(self, variance, &newer);
    return (judged_growth){
        growth, result_of(growth, (hpa_range){hpa_allowed_growth(self->budget, base.lower),
                                              hpa_allowed_growth(self->budget, base.upper)})};
}

/* The figure if the processes overlapped so that this share of their sum was held at once. */
static hpa_figure with_share(hpa_figure figure, double share)
{
    figure.at_once = (hpa_range){share, share};
    return hpa_held_at_once(figure);
}

/* Two runs with the same number of processes are taken to overlap them alike. Then the growth of
 * the peak lies between that of its lower bound and that of its upper bound. */
static judged_growth judge_alike_sums(const hpa_trial *self, hpa_figure old, hpa_figure newer)
{
    judged_growth least = judge_growth(self, with_share(old, old.at_once.lower),
                                       with_share(newer, newer.at_once.lower)),
                  most = judge_growth(self, with_share(old, old.at_once.upper),
                                      with_share(newer, newer.at_once.upper));
    return (judged_growth){
        {fmin(least.growth.lower, most.growth.lower), fmax(least.growth.upper, most.growth.upper)},
        least.result == most.result ? least.result : HPA_UNDECIDED};
}

static void decide_growth(const hpa_trial *self, hpa_figure old, hpa_verdict *verdict)
{
    const hpa_build *builds = self->builds;
    hpa_build_figure across =
        hpa_figure_across_runs(&builds[HPA_NEWER], self->figures[HPA_NEWER], self->values, true);
    hpa_figure newer = across.figure;
    verdict->judged_runs[HPA_NEWER] = across.run;
    verdict->values[HPA_NEWER] = hpa_held_at_once(newer).value;
    verdict->basis = newer.basis ? newer.basis : old.basis;
    judged_growth judged = judge_growth(self, hpa_held_at_once(old), hpa_held_at_once(newer));
    if (judged.result == HPA_UNDECIDED && old.processes > 1 && old.processes == newer.processes) {
        judged = judge_alike_sums(self, old, newer);
        verdict->basis = "The peak of several processes lies between the largest one's peak and "
                         "the sum of their peaks. Both of these must keep the budget.";
    }
    double before = verdict->values[HPA_OLD], variance = old.variance + newer.variance;
    verdict->result = judged.result;
    verdict->limit = before + hpa_allowed_growth(self->budget, before);
    verdict->bounds =
        (hpa_range){fmax(before + judged.growth.lower, 0), before + judged.growth.upper};
    verdict->sampling_noise = unsampled(self, variance, &newer);
    verdict->noise = hpa_sampling_noise(variance, self->tests);
    note_causes(verdict, &old);
    note_causes(verdict, &newer);
    for (int side = 0; side < HPA_SIDES; side++)
        if (builds[side].relation != HPA_REPEATS)
            note_relation(verdict, &builds[side]);
    if (!verdict->unrelated)
        verdict->noise = fmax(
            verdict->noise, hpa_run_noise(verdict->spreads[HPA_OLD], verdict->spreads[HPA_NEWER]));
}

hpa_verdict hpa_decide(const hpa_trial *self)
{
    const hpa_build *builds = self->builds;
    hpa_verdict verdict = {.budget = *self->budget, .has_baseline = builds[HPA_OLD].runs.count};
    for (int side = 0; side < HPA_SIDES; side++)
        if (builds[side].runs.count)
            verdict.spreads[side] =
                hpa_spread_of_figures(&builds[side], self->figures[side], self->values);
    hpa_build_figure old = {0};
    if (verdict.has_baseline) {
        old = hpa_figure_across_runs(&builds[HPA_OLD], self->figures[HPA_OLD], self->values, false);
        verdict.values[HPA_OLD] = hpa_held_at_once(old.figure).value;
        verdict.judged_runs[HPA_OLD] = old.run;
    }
    if (self->budget->is_growth)
        decide_growth(self, old.figure, &verdict);
    else
        decide_size(self, &verdict);
    return verdict;
}

bool hpa_has_slack(const hpa_verdict *verdict)
{
    /* Without a least fall, a budget of 0% would have slack after a gain of one byte. */
    static const double LEAST_FALL = 0.01, ROOM_FACTOR = 2;
    const hpa_budget *budget = &verdict->budget;
    double old = verdict->values[HPA_OLD], most = verdict->bounds.upper;
    return verdict->result == HPA_KEPT && budget->is_growth && !budget->is_step
           && !budget->is_per_site && old - most > fmax(verdict->noise, LEAST_FALL * old)
           && verdict->limit - most > ROOM_FACTOR * hpa_allowed_growth(budget, most);
}
