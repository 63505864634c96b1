#include "analysis/diff.h"

#include "model/in_use.h"
#include "model/units.h"

#include <math.h>
#include <stdlib.h>

const char *const hpa_change_names[HPA_CHANGE_KINDS] = {
    "unchanged", "within-precision", "crossed-threshold", "grew", "shrank", "appeared", "vanished"};

enum { HUNDREDTHS_OF_A_PERCENT = 10000 };

const char *hpa_why_not_comparable(hpa_pool *pool, const hpa_profile *old, const hpa_profile *newer,
                                   hpa_metric metric)
{
    const hpa_metric_info *info = &hpa_metric_table[metric];
    if (!hpa_same(old->properties[HPA_PROPERTY_UNIT], newer->properties[HPA_PROPERTY_UNIT]))
        return hpa_format(pool, "the old profile counts %s and the new one %s",
                          old->properties[HPA_PROPERTY_UNIT], newer->properties[HPA_PROPERTY_UNIT]);
    if (!hpa_has(old, metric) || !hpa_has(newer, metric))
        return hpa_format(pool, "the %s profile (%s) records none",
                          hpa_has(old, metric) ? "new" : "old",
                          (hpa_has(old, metric) ? newer : old)->properties[HPA_PROPERTY_PROFILER]);
    if (!info->adds_up)
        return "maxima do not add up";
    if (metric == HPA_LAST_BYTES)
        return "Massif does not take its last snapshot at the exit";
    if ((info->dimension == HPA_IN_TIME || info->dimension == HPA_IN_BYTE_TIME)
        && !hpa_same(hpa_common_time_unit(old), hpa_common_time_unit(newer)))
        return hpa_format(pool, "the old profile's clock counts %s and the new one's %s",
                          hpa_time_unit_name(old), hpa_time_unit_name(newer));
    return NULL;
}

hpa_metric hpa_shared_metric(hpa_pool *pool, const hpa_profile *old, const hpa_profile *newer,
                             const char *choice)
{
    uint32_t shared = old->metrics & newer->metrics;
    if (!choice && !shared)
        hpa_fail(pool, HPA_UNSUPPORTED,
                 "the profiles share no metric: the old one has %s, and the new one %s",
                 hpa_metric_names(pool, old->metrics), hpa_metric_names(pool, newer->metrics));
    hpa_metric metric = choice ? hpa_metric_named(pool, hpa_text_of(choice))
                               : hpa_default_metric(hpa_is_dump(old) ? old : newer, shared);
    const char *reason = hpa_why_not_comparable(pool, old, newer, metric);
    if (reason)
        hpa_fail(pool, HPA_UNSUPPORTED, "cannot compare %s: %s", hpa_metric_table[metric].name,
                 reason);
    return metric;
}

/* Scales are powers of two. */
static uint64_t rescaled(const hpa_diff *diff, int side, uint64_t value)
{
    int shift = diff->measures[side]->total ? ilogb(diff->scale / diff->measures[side]->scale) : 0;
    return shift < 64 ? value >> shift : 0;
}

/* The most that a side's profiler may have hidden in any one stack. */
static uint64_t hidden_at_most(const hpa_diff *diff, int side)
{
    const hpa_measure *measure = diff->measures[side];
    const hpa_profile *profile = measure->selection->profile;
    const hpa_snapshot *snapshot = measure->snapshot ? measure->snapshot
                                   : measure->metric == HPA_PEAK_BYTES
                                       ? hpa_largest_snapshot(&profile->snapshots, true)
                                       : NULL;
    double whole = snapshot ? (double)(snapshot->heap + snapshot->extra + snapshot->stacks)
                            : (double)diff->totals[side];
    return (uint64_t)fmin(
        whole * (double)profile->facts[HPA_FACT_THRESHOLD] / HUNDREDTHS_OF_A_PERCENT, 0x1p63);
}

static hpa_change_kind kind_of_change(const hpa_diff *diff, const uint64_t values[HPA_SIDES],
                                      bool is_code)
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
    if (hpa_distance(values) <= diff->precision)
        return HPA_WITHIN_PRECISION;
    if (is_code && !values[lower])
        return lower == HPA_OLD ? HPA_APPEARED : HPA_VANISHED;
    return lower == HPA_OLD ? HPA_GREW : HPA_SHRANK;
}

static void sum_side(hpa_diff *diff, int side)
{
    const hpa_measure *measure = diff->measures[side];
    const hpa_selection *selection = measure->selection;
    uint32_t *last_row_plus_one =
        HPA_NEW(diff->measures[HPA_NEWER]->pool, uint32_t, diff->functions.count);
    for (uint32_t index = 0; index < selection->rows.count; index++) {
        const hpa_row *row = &selection->rows.items[index];
        uint64_t value = rescaled(diff, side, measure->values[index]);
        diff->totals[side] += value;
        for (uint32_t level = 0; value && level < row->depth; level++) {
            uint32_t id = diff->function_of_symbol[side][hpa_symbol_at(selection, row, level)];
            if (!level)
                diff->functions.items[id].self[side] += value;
            if (last_row_plus_one[id] != index + 1)
                diff->functions.items[id].total[side] += value;
            last_row_plus_one[id] = index + 1;
        }
    }
    diff->functions.items[HPA_SYMBOL_ROOT].total[side] = diff->totals[side];
}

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

hpa_diff hpa_diff_of(const hpa_measure *old, const hpa_measure *newer)
{
    hpa_diff diff = {.measures = {old, newer},
                     .scale = !old->total     ? newer->scale
                              : !newer->total ? old->scale
                                              : fmax(old->scale, newer->scale)};
    hpa_match_functions(&diff);
    for (int side = 0; side < HPA_SIDES; side++) {
        sum_side(&diff, side);
        diff.precision = HPA_MAX(diff.precision, hidden_at_most(&diff, side));
    }
    for (uint32_t id = HPA_SYMBOL_ROOT + 1; id < diff.functions.count; id++) {
        hpa_changed_function *function = &diff.functions.items[id];
        function->kind = kind_of_change(&diff, function->self, id >= HPA_SYMBOL_STARTUP);
        if (function->total[HPA_OLD] || function->total[HPA_NEWER])
            HPA_PUSH(newer->pool, diff.order, id);
    }
    if (diff.order.count)
        qsort_r(diff.order.items, diff.order.count, sizeof *diff.order.items, by_change, &diff);
    return diff;
}

hpa_changed_stacks hpa_diff_stacks(const hpa_diff *diff)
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
            uint64_t value = rescaled(diff, side, diff->measures[side]->values[index]);
            if (!value)
                continue;
            functions.count = 0;
            for (uint32_t level = 0; level < row->depth; level++) {
                uint32_t function =
                    diff->function_of_symbol[side][hpa_symbol_at(selection, row, level)];
                /* How deep a recursion went is no difference worth a row. */
                if (!level || function != HPA_LAST(functions))
                    HPA_PUSH(scratch, functions, function);
            }
            has_lost_callers[diff->function_of_symbol[side][hpa_symbol_at(selection, row, 0)]] |=
                row->is_cut;
            uint32_t id =
                hpa_intern(scratch, &keys, HPA_BYTES_OF(functions.items, functions.count));
            if (id >= all.count)
                HPA_PUSH(scratch, all, (hpa_changed_stack){0});
            all.items[id].rows[side] = row;
            all.items[id].values[side] += value;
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
        stack.kind = kind_of_change(diff, stack.values, site >= HPA_SYMBOL_STARTUP);
        /* The site holds what it held; the profiler just cut its stacks in other places. */
        if (diff->precision && has_lost_callers[site]
            && diff->functions.items[site].kind < HPA_GREW)
            stack.kind = HPA_CROSSED_THRESHOLD;
        HPA_PUSH(pool, changed, stack);
    }
    hpa_pool_free(scratch);
    return changed;
}
