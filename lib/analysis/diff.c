#include "analysis/diff.h"

#include "analysis/matching.h"
#include "base/platform.h"
#include "measure/uncertainty.h"

#include <math.h>
#include <stdlib.h>

const char *const hpa_change_names[HPA_CHANGE_KINDS] = {
    "unchanged", "within-precision", "crossed-threshold", "grew", "shrank", "appeared", "vanished"};

enum { HUNDREDTHS_OF_A_PERCENT = 10000 };

/* Scales are powers of two. */
static uint64_t rescaled(const hpa_diff *diff, const hpa_measure *measure, uint64_t value)
{
    int shift = measure->total ? ilogb(diff->scale / measure->scale) : 0;
    return shift < 64 ? value >> shift : 0;
}

uint64_t hpa_threshold_of(const hpa_measure *measure)
{
    const hpa_profile *profile = measure->selection->profile;
    const hpa_snapshot *snapshot = measure->snapshot ? measure->snapshot
                                   : measure->metric == HPA_PEAK_BYTES
                                       ? hpa_largest_snapshot(&profile->snapshots, true)
                                       : NULL;
    double whole = snapshot ? (double)(snapshot->heap + snapshot->extra + snapshot->stacks)
                            : (double)measure->total;
    return (uint64_t)fmin(
        whole * (double)profile->facts[HPA_FACT_THRESHOLD] / HUNDREDTHS_OF_A_PERCENT, 0x1p63);
}

static uint64_t hidden_at_most(const hpa_diff *diff, int side)
{
    return rescaled(diff, diff->measures[side], hpa_threshold_of(diff->measures[side]));
}

static hpa_change_kind kind_of_change(const hpa_diff *diff, const uint64_t values[HPA_SIDES],
                                      uint64_t noise, bool is_code)
{
    if (values[HPA_OLD] == values[HPA_NEWER])
        return HPA_UNCHANGED;
    int lower = values[HPA_OLD] < values[HPA_NEWER] ? HPA_OLD : HPA_NEWER;
    if (is_code && !values[lower]) {
        /* If the other side could have hidden most of it, it is not known to be new. */
        uint64_t hidden = HPA_MIN(hidden_at_most(diff, lower),
                                  diff->functions.items[HPA_SYMBOL_THRESHOLD].total[lower]);
        if (hpa_distance(values) / 2 < hidden)
            return HPA_CROSSED_THRESHOLD;
    }
    if (hpa_distance(values) <= HPA_MAX(diff->precision, noise))
        return HPA_WITHIN_PRECISION;
    if (is_code && !values[lower])
        return lower == HPA_OLD ? HPA_APPEARED : HPA_VANISHED;
    return lower == HPA_OLD ? HPA_GREW : HPA_SHRANK;
}

/* ---- Sums by function ---- */

/* What one run has of each function of the diff. */
typedef struct {
    uint64_t *self, *total;
    double *variances; /* of `self`, from sampling */
} run_sums;

/* `functions` is by symbol, and has HPA_NONE for those that the diff lacks. */
static run_sums sum_run(hpa_pool *pool, const hpa_diff *diff, const hpa_measure *measure,
                        const uint32_t *functions)
{
    const hpa_selection *selection = measure->selection;
    size_t count = diff->functions.count;
    run_sums sums = {HPA_NEW(pool, uint64_t, count), HPA_NEW(pool, uint64_t, count),
                     HPA_NEW(pool, double, count)};
    uint32_t *last_row_plus_one = HPA_NEW(pool, uint32_t, count);
    bool is_sampled = hpa_measure_period(measure);
    for (uint32_t index = 0; index < selection->rows.count; index++) {
        const hpa_row *row = &selection->rows.items[index];
        uint64_t value = rescaled(diff, measure, measure->values[index]);
        double variance = is_sampled ? hpa_row_variance(measure, index) : 0;
        sums.total[HPA_SYMBOL_ROOT] += value;
        sums.variances[HPA_SYMBOL_ROOT] += variance;
        for (uint32_t level = 0; value && level < row->depth; level++) {
            uint32_t id = functions[hpa_symbol_at(selection, row, level)];
            if (id == HPA_NONE)
                continue;
            if (!level) {
                sums.self[id] += value;
                sums.variances[id] += variance;
            }
            if (last_row_plus_one[id] != index + 1)
                sums.total[id] += value;
            last_row_plus_one[id] = index + 1;
        }
    }
    return sums;
}

static run_sums *sum_runs(hpa_pool *pool, const hpa_diff *diff, int side, const hpa_measures *runs,
                          hpa_matchings *known)
{
    run_sums *sums = HPA_NEW(pool, run_sums, runs->count);
    const hpa_measure *middle = diff->measures[side];
    HPA_EACH (run, *runs) {
        uint32_t *functions = diff->function_of_symbol[side];
        if (run != middle) {
            functions = hpa_symbols_in(pool, known, middle->selection, run->selection);
            hpa_symbol_id *others =
                hpa_symbols_in(pool, known, diff->measures[!side]->selection, run->selection);
            for (size_t id = 0; id < run->selection->symbols.count; id++)
                functions[id] =
                    functions[id] != HPA_NONE ? diff->function_of_symbol[side][functions[id]]
                    : others[id] != HPA_NONE  ? diff->function_of_symbol[!side][others[id]]
                                              : HPA_NONE;
        }
        sums[run - runs->items] = sum_run(pool, diff, run, functions);
    }
    return sums;
}

/* One function on one side. */
typedef struct {
    uint64_t median;
    hpa_spread spread;
} typical_value;

static typical_value typical_of(const run_sums *sums, size_t runs, uint32_t id, bool is_total,
                                double *values)
{
    for (size_t run = 0; run < runs; run++)
        values[run] = (double)(is_total ? sums[run].total : sums[run].self)[id];
    hpa_spread spread = hpa_spread_of(values, runs);
    /* A double would round one run's value beyond 2^53. */
    uint64_t only = (is_total ? sums->total : sums->self)[id];
    return (typical_value){runs == 1 ? only : (uint64_t)fmin(spread.median, 0x1.fp63), spread};
}

static double sampling_variance(const run_sums *sums, size_t runs, uint32_t id)
{
    double sum = 0;
    for (size_t run = 0; run < runs; run++)
        sum += sums[run].variances[id];
    return hpa_median_variance(sum / (double)runs, runs);
}

static uint64_t noise_of(const hpa_spread spreads[HPA_SIDES], double variance, size_t among)
{
    return (uint64_t)fmin(fmax(hpa_run_noise(spreads[HPA_OLD], spreads[HPA_NEWER]),
                               hpa_sampling_noise(variance, among)),
                          0x1p63);
}

static void sum_functions(hpa_diff *diff, const hpa_measures runs[HPA_SIDES], hpa_matchings *known)
{
    hpa_pool *scratch = hpa_pool_new(diff->measures[HPA_NEWER]->pool);
    const run_sums *sums[] = {sum_runs(scratch, diff, HPA_OLD, &runs[HPA_OLD], known),
                              sum_runs(scratch, diff, HPA_NEWER, &runs[HPA_NEWER], known)};
    double *values = HPA_NEW(scratch, double, HPA_MAX(runs[HPA_OLD].count, runs[HPA_NEWER].count));
    size_t sites = 0;
    for (uint32_t id = 0; id < diff->functions.count; id++)
        sites += sums[HPA_OLD]->self[id] || sums[HPA_NEWER]->self[id];
    for (uint32_t id = 0; id < diff->functions.count; id++) {
        hpa_changed_function *function = &diff->functions.items[id];
        hpa_spread spreads[HPA_SIDES];
        double variance = 0;
        for (int side = 0; side < HPA_SIDES; side++) {
            typical_value self = typical_of(sums[side], runs[side].count, id, false, values),
                          total = typical_of(sums[side], runs[side].count, id, true, values);
            function->self[side] = self.median;
            function->total[side] = total.median;
            spreads[side] = self.spread;
            double own = sampling_variance(sums[side], runs[side].count, id);
            variance += own;
            if (id == HPA_SYMBOL_ROOT) {
                diff->totals[side] = total.median;
                diff->spreads[side] = total.spread;
                diff->variances[side] = own;
            }
        }
        function->noise = noise_of(spreads, variance, sites);
    }
    diff->noise = noise_of(diff->spreads, diff->variances[HPA_OLD] + diff->variances[HPA_NEWER], 1);
    hpa_pool_free(scratch);
}

/* ---- The whole ---- */

static int by_change(const void *left, const void *right, void *argument)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    const hpa_changed_function *all = ((const hpa_diff *)argument)->functions.items;
    if (hpa_distance(all[a].self) != hpa_distance(all[b].self))
        return HPA_ORDER(hpa_distance(all[b].self), hpa_distance(all[a].self));
    if (hpa_distance(all[a].total) != hpa_distance(all[b].total))
        return HPA_ORDER(hpa_distance(all[b].total), hpa_distance(all[a].total));
    return HPA_ORDER(a, b);
}

const hpa_measure *hpa_middle_measure(const hpa_measures *runs)
{
    double *totals = hpa_resize(runs->items->pool, NULL, runs->count, sizeof *totals);
    HPA_EACH (run, *runs)
        totals[run - runs->items] = (double)run->total * run->scale;
    size_t middle = hpa_middle_run(totals, runs->count);
    hpa_release(totals);
    return &runs->items[middle];
}

static double common_scale(const hpa_measures runs[HPA_SIDES])
{
    double scale = 0;
    for (int side = 0; side < HPA_SIDES; side++)
        HPA_EACH (run, runs[side])
            scale = run->total ? fmax(scale, run->scale) : scale;
    return scale > 0 ? scale : runs[HPA_NEWER].items->scale;
}

hpa_diff hpa_diff_of_pair(const hpa_measure *old, const hpa_measure *newer, hpa_matchings *known)
{
    return hpa_diff_of_runs(
        (hpa_measures[]){{(hpa_measure *)old, 1, 0}, {(hpa_measure *)newer, 1, 0}}, known);
}

hpa_diff hpa_diff_of_runs(const hpa_measures runs[HPA_SIDES], hpa_matchings *known)
{
    const hpa_measure *old = hpa_middle_measure(&runs[HPA_OLD]),
                      *newer = hpa_middle_measure(&runs[HPA_NEWER]);
    hpa_matching matching = hpa_matching_of(known, old->selection, newer->selection);
    hpa_diff diff = {.measures = {old, newer},
                     .scale = common_scale(runs),
                     .function_of_symbol = {matching.function_of_symbol[HPA_OLD],
                                            matching.function_of_symbol[HPA_NEWER]}};
    HPA_EACH (match, matching.functions)
        HPA_PUSH(newer->pool, diff.functions,
                 (hpa_changed_function){.symbols = {match->symbols[0], match->symbols[1]},
                                        .relation = match->relation});
    sum_functions(&diff, runs, known);
    diff.precision = HPA_MAX(hidden_at_most(&diff, HPA_OLD), hidden_at_most(&diff, HPA_NEWER));
    for (uint32_t id = HPA_SYMBOL_ROOT + 1; id < diff.functions.count; id++) {
        hpa_changed_function *function = &diff.functions.items[id];
        function->kind =
            kind_of_change(&diff, function->self, function->noise, id >= HPA_SYMBOL_STARTUP);
        if (function->total[HPA_OLD] || function->total[HPA_NEWER])
            HPA_PUSH(newer->pool, diff.order, id);
    }
    hpa_sort_with(diff.order.items, diff.order.count, sizeof *diff.order.items, by_change, &diff);
    return diff;
}

/* ---- Stacks ---- */

/* Sets `functions` to those that tell a stack from others. How deep a recursion went is no
 * difference worth a row. */
static void identify_stack(hpa_pool *pool, const hpa_diff *diff, int side, const hpa_row *row,
                           size_t most_callers, hpa_ids *functions)
{
    const hpa_selection *selection = diff->measures[side]->selection;
    functions->count = 0;
    for (uint32_t level = 0; level < row->depth && functions->count <= most_callers; level++) {
        uint32_t function = diff->function_of_symbol[side][hpa_symbol_at(selection, row, level)];
        if (!level
            || (function != HPA_LAST(*functions)
                && (most_callers == SIZE_MAX || hpa_is_telling_caller(selection, row, level))))
            HPA_PUSH(pool, *functions, function);
    }
}

hpa_changed_stacks hpa_diff_stacks(const hpa_diff *diff, size_t most_callers)
{
    hpa_pool *pool = diff->measures[HPA_NEWER]->pool, *scratch = hpa_pool_new(pool);
    hpa_interner keys = {0};
    hpa_ids functions = {0};
    hpa_changed_stacks all = {0}, changed = {0};
    bool *has_lost_callers = HPA_NEW(scratch, bool, diff->functions.count);
    for (int side = 0; side < HPA_SIDES; side++) {
        const hpa_selection *selection = diff->measures[side]->selection;
        for (size_t index = 0; index < selection->rows.count; index++) {
            const hpa_row *row = &selection->rows.items[index];
            uint64_t value =
                rescaled(diff, diff->measures[side], diff->measures[side]->values[index]);
            if (!value)
                continue;
            identify_stack(scratch, diff, side, row, most_callers, &functions);
            has_lost_callers[diff->function_of_symbol[side][hpa_symbol_at(selection, row, 0)]] |=
                row->is_cut;
            uint32_t id =
                hpa_intern(scratch, &keys, HPA_BYTES_OF(functions.items, functions.count));
            if (id >= all.count)
                HPA_PUSH(scratch, all, (hpa_changed_stack){0});
            all.items[id].rows[side] = row;
            all.items[id].values[side] += value;
            if (hpa_measure_period(diff->measures[side]))
                all.items[id].variance += hpa_row_variance(diff->measures[side], index);
        }
    }
    uint64_t *distances = HPA_NEW(scratch, uint64_t, all.count);
    HPA_EACH (stack, all)
        distances[stack - all.items] = hpa_distance(stack->values);
    hpa_ranking ranking = hpa_rank(scratch, distances, all.count);
    for (size_t rank = 0; all.count && rank < ranking.count; rank++) {
        hpa_changed_stack stack = all.items[ranking.items[rank].id];
        int side = stack.rows[HPA_NEWER] ? HPA_NEWER : HPA_OLD;
        uint32_t site = diff->function_of_symbol[side][hpa_symbol_at(
            diff->measures[side]->selection, stack.rows[side], 0)];
        /* Between runs, a stack is taken to vary as much as its site. */
        bool has_runs = diff->spreads[HPA_OLD].runs + diff->spreads[HPA_NEWER].runs > HPA_SIDES;
        uint64_t noise = HPA_MAX(has_runs ? diff->functions.items[site].noise : 0,
                                 (uint64_t)hpa_sampling_noise(stack.variance, all.count));
        stack.kind = kind_of_change(diff, stack.values, noise, site >= HPA_SYMBOL_STARTUP);
        /* The site holds what it held; the profiler just cut its stacks in other places. */
        if (diff->precision && has_lost_callers[site]
            && diff->functions.items[site].kind < HPA_GREW)
            stack.kind = HPA_CROSSED_THRESHOLD;
        HPA_PUSH(pool, changed, stack);
    }
    hpa_pool_free(scratch);
    return changed;
}
