/*
 * Where a value repeats from build to build, each change is a step, and is taken out of the series
 * (exact_steps.h). What remains is cut into level stretches by penalised least squares (optimal
 * partitioning, with PELT's pruning). Neighbouring steps are then joined wherever one ramp fits as
 * well.
 */
#include "analysis/change_points.h"

#include "base/statistics.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SHORTEST_DRIFT = 3, FEWEST_FLIPS = 4 };

/* How the noise between builds is estimated. */
static const struct {
    double spike_power;        /* the mean square of spike_at over normal noise of deviation 1 */
    double repeated_share;     /* a series that repeats its value this often has no steady noise */
    double outlier_power;      /* a spike of five deviations, squared, is an outlier */
    size_t fewest_for_outlier; /* a shorter series has too few other spikes to compare with */
    double local_excess; /* the noise near a build counts if it is this many times the overall */
} NOISE = {.spike_power = 0.8,
           .repeated_share = 0.25,
           .outlier_power = 25,
           .fewest_for_outlier = 6,
           .local_excess = 1.3};

/*
 * What a change must gain in fit, in squared deviations, to be reported. The largest of N squared
 * normal values is about 2 ln N, and every build of every series is one such chance of a false
 * alarm. The other numbers are empirical; tests/unit/change_points.c checks them on simulated
 * noise.
 */
static const struct {
    double per_log_chance;
    double margin; /* above what chance usually reaches, so that false alarms are rare */
    /* n builds give only a rough estimate of the noise, so the penalty grows by a/n + b/n². */
    double few_builds_a, few_builds_b;
    double drift_factor; /* a drift has one more free parameter than a step */
    double end_factor;   /* a step at either end must be this many times the largest outlier */
} PENALTY = {.per_log_chance = 2,
             .margin = 11,
             .few_builds_a = 12,
             .few_builds_b = 250,
             .drift_factor = 1.3,
             .end_factor = 1.5};

/* ---- Noise ---- */

/* How far a value stands out from both of its neighbours, in the same direction; else 0. */
static double spike_at(const double *values, size_t index)
{
    double before = values[index] - values[index - 1], after = values[index] - values[index + 1];
    return before * after > 0 ? fmin(fabs(before), fabs(after)) : 0;
}

/* Two estimates, of which the larger holds. The differences between neighbours miss noise that
 * leaves most builds equal; the values that go and come back miss noise on a steep drift. */
double hpa_noise_between_builds(hpa_pool *pool, const double *values, size_t count)
{
    if (count < 3)
        return 0;
    double *differences = hpa_resize(pool, NULL, count, sizeof *differences);
    size_t repeats = 0;
    for (size_t i = 1; i < count; i++)
        repeats += (differences[i - 1] = values[i] - values[i - 1]) == 0;
    double noise = hpa_robust_deviation(differences, count - 1) / sqrt(2);
    /* Where builds repeat a value to the byte, the other differences are changes, not noise. */
    if ((double)repeats >= NOISE.repeated_share * (double)(count - 1))
        noise = 0;
    hpa_release(differences);

    double squares = 0, largest = 0;
    size_t spikes = count - 2;
    for (size_t i = 1; i + 1 < count; i++) {
        squares += spike_at(values, i) * spike_at(values, i);
        largest = fmax(largest, spike_at(values, i) * spike_at(values, i));
    }
    /* One spike far above the rest is an outlier, or a change that the next build took back. */
    if (count >= NOISE.fewest_for_outlier
        && largest > NOISE.outlier_power * (squares - largest) / (double)(spikes - 1)
                         + NOISE.outlier_power * noise * noise) {
        squares -= largest;
        spikes--;
    }
    return fmax(noise, sqrt(fmax(squares, 0) / (double)spikes / NOISE.spike_power));
}

/* ---- Least squares over any range of builds, from running sums ---- */

/* Weighted sums of 1, the build t and the value x, and of their products. */
typedef struct {
    double w, t, x, tt, tx, xx;
} moments;

typedef struct {
    hpa_pool *pool;
    const hpa_build_series *series;
    double *values;     /* without outliers */
    double *deviations; /* of each value */
    moments *sums;      /* of the builds before each index */
    double penalty;     /* what a step must gain, in squared deviations */
    double largest_outlier;
    bool is_noisy;
    bool is_noise_known; /* from sampling, and not only estimated from these builds */
} search;

static moments between(const search *self, size_t from, size_t to)
{
    moments a = self->sums[from], b = self->sums[to];
    return (moments){b.w - a.w, b.t - a.t, b.x - a.x, b.tt - a.tt, b.tx - a.tx, b.xx - a.xx};
}

static double level_cost(const search *self, size_t from, size_t to)
{
    moments all = between(self, from, to);
    return all.xx - all.x * all.x / all.w;
}

/* Fits a level, the shift and a second level to the builds from `from` to before `to`: a regression
 * on the shift's progress p. Sets its size and error, and returns the squared residuals. */
static double fit_shift(const search *self, hpa_shift *shift, size_t from, size_t to)
{
    moments all = between(self, from, to), ramp = between(self, shift->first, shift->last),
            after = between(self, shift->last, to);
    double origin = (double)shift->first - 1, length = (double)shift->last - origin;
    double p = (ramp.t - origin * ramp.w) / length + after.w,
           pp = (ramp.tt - 2 * origin * ramp.t + origin * origin * ramp.w) / (length * length)
                + after.w,
           px = (ramp.tx - origin * ramp.x) / length + after.x;
    double variance = pp - p * p / all.w, covariance = px - p * all.x / all.w;
    if (variance <= 0)
        return INFINITY;
    shift->size = covariance / variance;
    shift->error = 1 / sqrt(variance);
    return level_cost(self, from, to) - shift->size * covariance;
}

/* Moves each end of the shift in turn to where it fits best. */
static double fit_ramp(const search *self, hpa_shift *best, size_t from, size_t to)
{
    enum { ROUNDS = 8 };
    double least = fit_shift(self, best, from, to), before = INFINITY;
    for (int round = 0; round < ROUNDS && least < before; round++) {
        before = least;
        for (size_t build = from + 1; build < to; build++) {
            /* The third widens or narrows it around its middle. */
            size_t mirror = best->first + best->last - HPA_MIN(build, best->first + best->last);
            const hpa_shift TRIES[] = {{.first = build, .last = best->last},
                                       {.first = best->first, .last = build},
                                       {.first = build, .last = mirror}};
            for (size_t i = 0; i < HPA_COUNT(TRIES); i++) {
                hpa_shift tried = TRIES[i];
                double cost = tried.first <= tried.last && tried.last < to
                                  ? fit_shift(self, &tried, from, to)
                                  : INFINITY;
                *best = cost < least ? tried : *best;
                least = fmin(cost, least);
            }
        }
    }
    return least;
}

/* ---- Preparing the series ---- */

/* Noise often follows the size of the figure, so it is also measured near each build. */
static bool measure_noise(search *self)
{
    enum { REACH = 12, FINEST_PART_OF_LEAST = 20 };
    const hpa_build_series *series = self->series;
    double overall = hpa_noise_between_builds(self->pool, series->values, series->count), top = 0;
    for (size_t i = 0; i < series->count; i++)
        top = fmax(top, series->values[i]);
    bool is_noisy = false;
    self->is_noise_known = series->deviations;
    double near = 0;
    for (size_t i = 0; i < series->count; i++) {
        size_t from = i - HPA_MIN(i, REACH), to = HPA_MIN(i + REACH + 4, series->count);
        if (i % 4 == 0)
            near = hpa_noise_between_builds(self->pool, series->values + from, to - from);
        double noise = fmax(near > NOISE.local_excess * overall ? near : overall,
                            series->deviations ? series->deviations[i] : 0);
        is_noisy = is_noisy || noise > series->least[i] / FINEST_PART_OF_LEAST;
        self->is_noise_known =
            self->is_noise_known && noise <= NOISE.local_excess * series->deviations[i];
        /* The second bound keeps the running sums within a double's precision. */
        self->deviations[i] = fmax(noise, fmax(series->least[i] / FINEST_PART_OF_LEAST, top / 2e4));
    }
    return is_noisy;
}

/* In a noisy series, a lone value far from its neighbours is a bad run and not two changes. */
static void drop_outliers(search *self)
{
    enum { DEVIATIONS = 3 };
    const double *values = self->series->values;
    for (size_t i = 1; i + 1 < self->series->count; i++) {
        double spike = spike_at(values, i);
        if (spike <= DEVIATIONS * self->deviations[i])
            continue;
        self->values[i] -= copysign(spike, values[i] - values[i - 1]);
        self->largest_outlier = fmax(self->largest_outlier, spike);
    }
}

static search start_search(hpa_pool *pool, const hpa_build_series *series)
{
    size_t count = series->count;
    search self = {.pool = pool,
                   .series = series,
                   .values = HPA_NEW(pool, double, count),
                   .deviations = HPA_NEW(pool, double, count),
                   .sums = HPA_NEW(pool, moments, count + 1)};
    memcpy(self.values, series->values, count * sizeof *self.values);
    self.is_noisy = measure_noise(&self);
    if (self.is_noisy)
        drop_outliers(&self);
    self.penalty =
        (PENALTY.margin
         + PENALTY.per_log_chance * log((double)count * (double)HPA_MAX(series->siblings, 1)))
        * (self.is_noisy && !self.is_noise_known
               ? 1 + PENALTY.few_builds_a / (double)count
                     + PENALTY.few_builds_b / pow((double)count, 2)
               : 1);
    for (size_t i = 0; i < count; i++) {
        double w = 1 / (self.deviations[i] * self.deviations[i]), t = (double)i, x = self.values[i];
        moments sum = self.sums[i];
        self.sums[i + 1] = (moments){sum.w + w,          sum.t + w * t,      sum.x + w * x,
                                     sum.tt + w * t * t, sum.tx + w * t * x, sum.xx + w * x * x};
    }
    return self;
}

/* ---- Steps, then drifts ---- */

static hpa_shifts best_steps(const search *self)
{
    size_t count = self->series->count, kept = 1, steps = 0;
    double *costs = HPA_NEW(self->pool, double, count + 1);
    size_t *starts = HPA_NEW(self->pool, size_t, count + 1),
           *candidates = HPA_NEW(self->pool, size_t, count + 1);
    for (size_t end = 1; end <= count; end++) {
        costs[end] = INFINITY;
        for (size_t i = 0; i < kept; i++) {
            double cost =
                costs[candidates[i]] + level_cost(self, candidates[i], end) + self->penalty;
            starts[end] = cost < costs[end] ? candidates[i] : starts[end];
            costs[end] = fmin(cost, costs[end]);
        }
        /* A start that is behind by a whole penalty can never be the best again. */
        size_t tried = kept;
        kept = 0;
        for (size_t i = 0; i < tried; i++)
            if (costs[candidates[i]] + level_cost(self, candidates[i], end) <= costs[end])
                candidates[kept++] = candidates[i];
        candidates[kept++] = end;
    }
    for (size_t start = starts[count]; start; start = starts[start])
        candidates[steps++] = start;
    hpa_shifts shifts = {0};
    while (steps--)
        HPA_PUSH(self->pool, shifts,
                 (hpa_shift){.first = candidates[steps], .last = candidates[steps]});
    return shifts;
}

/* The level builds around a shift reach to its neighbours. */
static size_t start_before(const hpa_shifts *shifts, size_t index)
{
    return index ? shifts->items[index - 1].last : 0;
}

static size_t end_after(const search *self, const hpa_shifts *shifts, size_t index)
{
    return index + 1 < shifts->count ? shifts->items[index + 1].first : self->series->count;
}

static double refit(const search *self, const hpa_shifts *shifts, size_t index)
{
    return fit_shift(self, &shifts->items[index], start_before(shifts, index),
                     end_after(self, shifts, index));
}

static void replace(hpa_shifts *shifts, size_t index, size_t count, hpa_shift joined)
{
    shifts->items[index] = joined;
    memmove(shifts->items + index + 1, shifts->items + index + count,
            (shifts->count - index - count) * sizeof *shifts->items);
    shifts->count -= count - 1;
}

static size_t length_of(const hpa_shift *shift)
{
    return shift->last + 1 - shift->first;
}

static double penalty_of(const search *self, const hpa_shift *shift)
{
    return self->penalty * (length_of(shift) > 1 ? PENALTY.drift_factor : 1);
}

static bool join_with_next(const search *self, hpa_shifts *shifts, size_t index)
{
    hpa_shift *own = &shifts->items[index], *next = own + 1,
              joined = {.first = own->first, .last = next->last};
    /* The two fits share the level between them, which is counted once. */
    double apart = refit(self, shifts, index) + refit(self, shifts, index + 1)
                   - level_cost(self, own->last, next->first) + penalty_of(self, own)
                   + penalty_of(self, next);
    if (own->size * next->size <= 0
        || fit_ramp(self, &joined, start_before(shifts, index), end_after(self, shifts, index + 1))
                   + penalty_of(self, &joined)
               > apart)
        return false;
    replace(shifts, index, 2, joined);
    return true;
}

static void join_ramps(const search *self, hpa_shifts *shifts)
{
    for (size_t i = 0; i + 1 < shifts->count;)
        i = join_with_next(self, shifts, i) ? i - (i > 0) : i + 1;
    for (size_t i = 0; i < shifts->count; i++) {
        hpa_shift ramp = shifts->items[i];
        double as_it_is = refit(self, shifts, i) + penalty_of(self, &ramp);
        if (fit_ramp(self, &ramp, start_before(shifts, i), end_after(self, shifts, i))
                + penalty_of(self, &ramp)
            < as_it_is)
            shifts->items[i] = ramp;
    }
    for (size_t i = 0; i < shifts->count; i++)
        refit(self, shifts, i);
}

/* A drift need not be even, nor touch every build: small shifts one way make one, as do shifts of
 * about one size that follow each other closely. */
static bool continues(const search *self, const hpa_shift *before, const hpa_shift *shift)
{
    enum { WIDEST_GAP = 3, GAPS_PER_SERIES = 20, SIZE_FACTOR = 4 };
    double least = self->series->least[shift->first - 1];
    double ratio =
        shift->size / (double)length_of(shift) / (before->size / (double)length_of(before));
    if (ratio <= 0)
        return false;
    if (fabs(before->size) < least && fabs(shift->size) < least)
        return true;
    return shift->first - before->last <= HPA_MAX(WIDEST_GAP, self->series->count / GAPS_PER_SERIES)
           && ratio < SIZE_FACTOR && ratio > 1.0 / SIZE_FACTOR;
}

static hpa_shifts join_chains(hpa_pool *pool, const search *self, const hpa_shifts *shifts)
{
    hpa_shifts result = {0};
    for (size_t start = 0, end; start < shifts->count; start = end) {
        hpa_shift chain = shifts->items[start];
        size_t builds = length_of(&chain);
        for (end = start + 1;
             end < shifts->count && continues(self, &shifts->items[end - 1], &shifts->items[end]);
             end++) {
            chain.last = shifts->items[end].last;
            chain.size += shifts->items[end].size;
            chain.error = hypot(chain.error, shifts->items[end].error);
            builds += length_of(&shifts->items[end]);
        }
        if (builds >= SHORTEST_DRIFT
            || fabs(shifts->items[start].size) < self->series->least[chain.first - 1]) {
            HPA_PUSH(pool, result, chain);
            continue;
        }
        /* Too few for a drift: each build is a step of its own. */
        for (const hpa_shift *shift = &shifts->items[start]; shift < shifts->items + end; shift++)
            for (size_t build = shift->first; build <= shift->last; build++)
                HPA_PUSH(pool, result,
                         (hpa_shift){build, build, shift->size / (double)length_of(shift),
                                     shift->error});
    }
    return result;
}

static bool takes_back(const hpa_shift *shift, const hpa_shift *next)
{
    return fabs(shift->size + next->size) < fabs(shift->size) / 3;
}

/* How many shifts from `index` on are noise that lasted for more than a build: a figure that keeps
 * flipping between two levels, or in a noisy series two bad runs in a row. */
static size_t count_flips(const search *self, const hpa_shifts *shifts, size_t index)
{
    enum { LONGEST_OUTLIER = 2 };
    const hpa_shift *first = &shifts->items[index];
    size_t flips = 1;
    while (index + flips < shifts->count && takes_back(first + flips - 1, first + flips))
        flips++;
    if (flips >= FEWEST_FLIPS)
        return flips;
    return flips > 1 && self->is_noisy && first[1].last - first->first <= LONGEST_OUTLIER ? 2 : 0;
}

/* At either end of the series nothing shows whether a value comes back, as other outliers did. */
static bool may_be_an_outlier(const search *self, const hpa_shift *shift)
{
    return (shift->last == 1 || shift->first + 1 == self->series->count)
           && fabs(shift->size) < PENALTY.end_factor * self->largest_outlier;
}

static hpa_shifts fitted_shifts(hpa_pool *pool, const hpa_build_series *series, bool *has_flips)
{
    hpa_shifts result = {0};
    double lowest = INFINITY, highest = -INFINITY, least = INFINITY;
    for (size_t i = 0; i < series->count; i++) {
        lowest = fmin(lowest, series->values[i]);
        highest = fmax(highest, series->values[i]);
        least = fmin(least, series->least[i]);
    }
    if (highest - lowest < least)
        return result;

    hpa_pool *scratch = hpa_pool_new(pool);
    search self = start_search(scratch, series);
    hpa_shifts shifts = best_steps(&self);
    join_ramps(&self, &shifts);
    shifts = join_chains(scratch, &self, &shifts);
    for (size_t i = 0, flips; i < shifts.count; i += HPA_MAX(flips, 1)) {
        const hpa_shift *shift = &shifts.items[i];
        flips = count_flips(&self, &shifts, i);
        *has_flips = *has_flips || (flips >= FEWEST_FLIPS && fabs(shift->size) >= least);
        if (!flips && hpa_reaches_least_size(shift->size, series->least[shift->first - 1])
            && !may_be_an_outlier(&self, shift))
            HPA_PUSH(pool, result, *shift);
    }
    hpa_pool_free(scratch);
    return result;
}

/* ---- Exact steps and fitted shifts together ---- */

static int by_first_build(const void *left, const void *right)
{
    const hpa_shift *a = left, *b = right;
    return a->first != b->first ? HPA_ORDER(a->first, b->first) : HPA_ORDER(a->last, b->last);
}

/* Exact steps one way make a drift if they are close together and each would slip through a usual
 * gate, or if every build adds the same amount. */
static bool drifts_on(const hpa_build_series *series, const hpa_shift *before,
                      const hpa_shift *shift)
{
    enum { WIDEST_GAP = 3, GATE_IN_LEAST_SIZES = 5 };
    static const double EVEN = 0.02;
    double pace = shift->size / (double)length_of(shift),
           earlier = before->size / (double)length_of(before);
    if (pace * earlier <= 0 || shift->first <= before->last
        || shift->first - before->last > WIDEST_GAP)
        return false;
    return fmax(fabs(pace), fabs(earlier)) < GATE_IN_LEAST_SIZES * series->least[before->first - 1]
           || (shift->first == before->last + 1 && fabs(pace / earlier - 1) <= EVEN);
}

static hpa_shifts join_exact_chains(hpa_pool *pool, const hpa_build_series *series,
                                    const hpa_shifts *shifts)
{
    hpa_shifts result = {0};
    for (size_t start = 0, end; start < shifts->count; start = end) {
        hpa_shift chain = shifts->items[start];
        size_t builds = length_of(&chain);
        for (end = start + 1;
             end < shifts->count && drifts_on(series, &shifts->items[end - 1], &shifts->items[end]);
             end++) {
            const hpa_shift *next = &shifts->items[end];
            chain = (hpa_shift){chain.first, next->last, chain.size + next->size,
                                hypot(chain.error, next->error)};
            builds += length_of(next);
        }
        end = builds >= SHORTEST_DRIFT ? end : start + 1;
        HPA_PUSH(pool, result, builds >= SHORTEST_DRIFT ? chain : shifts->items[start]);
    }
    return result;
}

hpa_shifts hpa_shifts_of(hpa_pool *pool, const hpa_build_series *series, bool *has_flips)
{
    if (hpa_keeps_flipping(series)) {
        *has_flips = true;
        return fitted_shifts(pool, series, has_flips);
    }
    hpa_shifts shifts = hpa_exact_steps(pool, series);
    if (!shifts.count)
        return fitted_shifts(pool, series, has_flips);
    double *values = hpa_resize(pool, NULL, series->count, sizeof *values), taken = 0;
    for (size_t i = 0, next = 0; i < series->count; i++) {
        if (next < shifts.count && shifts.items[next].first == i)
            taken += shifts.items[next++].size;
        values[i] = series->values[i] - taken;
    }
    hpa_build_series rest = *series;
    rest.values = values;
    hpa_shifts fitted = fitted_shifts(pool, &rest, has_flips);
    hpa_release(values);
    HPA_EACH (shift, fitted)
        HPA_PUSH(pool, shifts, *shift);
    HPA_SORT(shifts, by_first_build);
    return join_exact_chains(pool, series, &shifts);
}
