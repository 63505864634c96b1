#include "api/diff.h"

#include "analysis/bounds.h"
#include "analysis/changes.h"
#include "analysis/concern.h"
#include "analysis/growth.h"
#include "analysis/likeness.h"
#include "analysis/owners.h"
#include "api/builds.h"
#include "measure/uncertainty.h"

#include <math.h>

static void measure_runs(hpa_pool *pool, hpa_measures measures[HPA_SIDES],
                         const hpa_selections runs[HPA_SIDES],
                         const hpa_measure_choice choices[HPA_SIDES])
{
    if (!runs[HPA_OLD].count || !runs[HPA_NEWER].count)
        hpa_fail(pool, HPA_UNSUPPORTED, "a diff needs a run on each side");
    const hpa_profile *old = runs[HPA_OLD].items[0]->profile,
                      *newer = runs[HPA_NEWER].items[0]->profile;
    bool by_metric = choices[0].kind == HPA_BY_METRIC;
    hpa_metric metric = hpa_shared_metric(
        pool, old, newer, by_metric ? choices[0].metric : hpa_metric_table[HPA_PEAK_BYTES].name);
    for (int side = 0; side < HPA_SIDES; side++) {
        const hpa_measure_choice *choice = &choices[choices[side].kind == HPA_BY_METRIC ? 0 : side];
        HPA_EACH (run, runs[side]) {
            hpa_shared_metric(pool, side == HPA_OLD ? (*run)->profile : old,
                              side == HPA_OLD ? newer : (*run)->profile,
                              hpa_metric_of(newer, metric)->name);
            HPA_PUSH(pool, measures[side],
                     by_metric ? hpa_measure_metric(pool, *run, metric)
                               : hpa_measure_chosen(pool, *run, choice));
        }
    }
}

/* ---- Functions ---- */

void hpa_explain_entries(const hpa_diff_result *result, const hpa_ids *indexes)
{
    hpa_diff_entry *entries = result->entries.items;
    hpa_ids wanted = {0}, functions = {0};
    HPA_EACH (index, *indexes) {
        if (entries[*index].cause)
            continue;
        HPA_PUSH(result->pool, wanted, *index);
        HPA_PUSH(result->pool, functions, entries[*index].id);
    }
    if (!wanted.count)
        return;
    const hpa_site_cause **causes = hpa_describe_changes(result->diff, &functions);
    for (size_t i = 0; i < wanted.count; i++)
        entries[wanted.items[i]].cause = causes[i];
}

/* Finding a function's line and caller is the costly part, so only the largest changes get them. */
void hpa_explain_largest_entries(const hpa_diff_result *result)
{
    enum { EXPLAINED = 15 };
    hpa_ids indexes = {0};
    for (uint32_t index = 1; index <= EXPLAINED && index < result->entries.count; index++)
        HPA_PUSH(result->pool, indexes, index);
    hpa_explain_entries(result, &indexes);
}

static const char *noise_source_of(const hpa_diff *diff)
{
    if (diff->variances[HPA_OLD] + diff->variances[HPA_NEWER] > 0)
        return "the sampling noise";
    return diff->spreads[HPA_OLD].runs + diff->spreads[HPA_NEWER].runs > HPA_SIDES
                   && diff->noise >= diff->precision
               ? "the noise between runs"
               : "the profiler's precision";
}

static hpa_diff_entry entry_of(const hpa_diff *diff, uint32_t id, const hpa_measured *measured,
                               const hpa_functions functions[HPA_SIDES])
{
    const hpa_changed_function *changed = &diff->functions.items[id];
    const hpa_function *sides[HPA_SIDES] = {NULL, NULL};
    for (int side = 0; side < HPA_SIDES; side++)
        if (changed->symbols[side] != HPA_NONE)
            sides[side] = hpa_function_of(&functions[side], changed->symbols[side]);
    return (hpa_diff_entry){.measured = measured,
                            .old_function = sides[HPA_OLD],
                            .new_function = sides[HPA_NEWER],
                            .status = hpa_change_names[changed->kind],
                            .old_self = changed->self[HPA_OLD],
                            .new_self = changed->self[HPA_NEWER],
                            .old_total = changed->total[HPA_OLD],
                            .new_total = changed->total[HPA_NEWER],
                            .noise = changed->noise,
                            .id = id,
                            .change = changed->kind,
                            .is_renamed = changed->relation == HPA_RENAMED,
                            .is_moved = changed->relation == HPA_MOVED};
}

hpa_diff_result *hpa_list_changed_functions(hpa_pool *pool, const hpa_diff *diff)
{
    hpa_diff_result *self = HPA_NEW(pool, hpa_diff_result, 1);
    *self = (hpa_diff_result){.pool = pool,
                              .diff = diff,
                              .measures = {diff->measures[HPA_OLD], diff->measures[HPA_NEWER]},
                              .unit = *diff->measures[HPA_NEWER],
                              .function_ids = (uint32_t)diff->functions.count};
    self->unit.scale = diff->scale;
    hpa_measured *measured = HPA_NEW(pool, hpa_measured, 1);
    *measured = *hpa_measured_by(diff->measures[HPA_NEWER]);
    measured->scale = diff->scale;
    measured->total = diff->totals[HPA_NEWER];
    for (int side = 0; side < HPA_SIDES; side++) {
        self->functions[side] = hpa_functions_of(pool, diff->measures[side]->selection);
        self->id_of_symbol[side] = diff->function_of_symbol[side];
    }
    HPA_PUSH(pool, self->entries,
             (hpa_diff_entry){.measured = measured,
                              .old_total = diff->totals[HPA_OLD],
                              .new_total = diff->totals[HPA_NEWER],
                              .noise = diff->noise,
                              .old_runs = diff->spreads[HPA_OLD].runs,
                              .new_runs = diff->spreads[HPA_NEWER].runs,
                              .precision = diff->precision,
                              .noise_source = noise_source_of(diff)});
    HPA_EACH (id, diff->order)
        HPA_PUSH(pool, self->entries, entry_of(diff, *id, measured, self->functions));
    uint32_t main_id = hpa_distance(diff->totals) ? hpa_main_change(diff) : HPA_NONE;
    for (uint32_t index = 1; index < self->entries.count; index++) {
        if (self->entries.items[index].id != main_id)
            continue;
        self->entries.items->main_change = &self->entries.items[index];
        hpa_explain_entries(self, &(hpa_ids){&index, 1, 0});
    }
    return self;
}

int hpa_steady_growth_change(const hpa_diff_result *result, const hpa_diff_entry *entry)
{
    const hpa_function *functions[] = {entry->old_function, entry->new_function};
    if (!entry->old_self || !entry->new_self)
        return 0;
    int grows[HPA_SIDES];
    for (int side = 0; side < HPA_SIDES; side++) {
        const hpa_measure *measure = result->measures[side];
        if (!functions[side] || measure->snapshot || !measure->selection->profile->snapshots.count)
            return 0;
        /* What a site holds over time says nothing of how often it allocates. */
        if (measure->metric != HPA_NO_METRIC
            && hpa_metric_of(measure->selection->profile, measure->metric)->quantity
                   == HPA_QUANTITY_ALLOCATED)
            return 0;
        grows[side] =
            hpa_site_rises_steadily(measure->pool, measure->selection, functions[side]->id);
    }
    return grows[HPA_NEWER] - grows[HPA_OLD];
}

hpa_matchings *hpa_matchings_new(hpa_pool *pool)
{
    hpa_matchings *matchings = HPA_NEW(pool, hpa_matchings, 1);
    matchings->pool = pool;
    return matchings;
}

const hpa_diff_result *hpa_compare_measures(const hpa_measure *old, const hpa_measure *newer,
                                            hpa_matchings *matchings)
{
    hpa_pool *pool = newer->pool;
    hpa_diff *diff = HPA_NEW(pool, hpa_diff, 1);
    *diff = hpa_diff_of_pair(old, newer, matchings);
    hpa_diff_result *self = hpa_list_changed_functions(pool, diff);
    self->by_id = HPA_NEW(pool, const hpa_diff_entry *, self->function_ids);
    for (size_t index = 1; index < self->entries.count; index++)
        self->by_id[self->entries.items[index].id] = &self->entries.items[index];
    for (uint32_t id = 0; id < self->function_ids; id++) {
        if (self->by_id[id])
            continue;
        hpa_diff_entry *unlisted = HPA_NEW(pool, hpa_diff_entry, 1);
        *unlisted = entry_of(diff, id, self->entries.items->measured, self->functions);
        self->by_id[id] = unlisted;
    }
    return self;
}

/* It assumes that the part was sampled as densely as the whole. */
double hpa_insignificant_change(const hpa_diff_result *result, double old, double newer)
{
    const hpa_diff *diff = result->diff;
    double whole = ((double)diff->totals[HPA_OLD] + (double)diff->totals[HPA_NEWER]) * diff->scale,
           variance = diff->variances[HPA_OLD] + diff->variances[HPA_NEWER];
    return fmax((double)diff->precision * diff->scale,
                whole > 0 ? hpa_sampling_noise(variance * (old + newer) / whole, 1) : 0);
}

/* ---- What a reviewer must act on ---- */

double hpa_diff_concern(const hpa_diff_result *result)
{
    return hpa_concern_of(result->diff);
}

const hpa_diff_entry *hpa_largest_rise_entry(const hpa_diff_result *result)
{
    uint32_t id = hpa_largest_rise(result->diff);
    for (uint32_t index = 1; index < result->entries.count; index++) {
        if (result->entries.items[index].id != id)
            continue;
        hpa_explain_entries(result, &(hpa_ids){&index, 1, 0});
        return &result->entries.items[index];
    }
    return NULL;
}

static bool is_compared(const hpa_diff_result *result, const char *metric)
{
    HPA_EACH (total, result->totals)
        if (hpa_same(total->entry.metric, metric))
            return !total->entry.why_not_compared;
    return false;
}

const hpa_diff_result *hpa_more_pressing_change(const hpa_diff_result *result)
{
    static const hpa_metric WATCHED[] = {HPA_END_BYTES, HPA_TOTAL_BYTES, HPA_TOTAL_BLOCKS};
    hpa_pool *pool = result->pool;
    if (!result->matchings || hpa_diff_concern(result) > 1)
        return NULL;
    const hpa_diff *worst = NULL;
    for (size_t i = 0; i < HPA_COUNT(WATCHED); i++) {
        hpa_measure_choice choices[HPA_SIDES] = {{.metric = hpa_metric_table[WATCHED[i]].name}};
        if (WATCHED[i] == result->unit.metric || !is_compared(result, choices[0].metric))
            continue;
        hpa_measures measures[HPA_SIDES] = {0};
        measure_runs(pool, measures, result->runs, choices);
        hpa_diff *diff = HPA_NEW(pool, hpa_diff, 1);
        *diff = hpa_diff_of_runs(measures, result->matchings);
        if (hpa_concern_of(diff) > (worst ? hpa_concern_of(worst) : 1))
            worst = diff;
    }
    return worst ? hpa_list_changed_functions(pool, worst) : NULL;
}

/* ---- The whole result ---- */

hpa_compared_stacks hpa_list_short_stacks(const hpa_diff_result *result, size_t callers)
{
    hpa_changed_stacks stacks = hpa_diff_stacks(result->diff, callers);
    hpa_compared_stacks listed = {0};
    HPA_EACH (stack, stacks) {
        int side = stack->rows[HPA_NEWER] ? HPA_NEWER : HPA_OLD;
        HPA_PUSH(result->pool, listed,
                 (hpa_compared_stack){{.old_value = stack->values[HPA_OLD],
                                       .new_value = stack->values[HPA_NEWER],
                                       .status = hpa_change_names[stack->kind],
                                       .change = stack->kind,
                                       .depth = stack->rows[side]->depth},
                                      side,
                                      stack->rows[side]});
    }
    hpa_release(stacks.items);
    return listed;
}

static void list_owners(hpa_diff_result *self)
{
    const hpa_diff *diff = self->diff;
    hpa_owner_input input = {
        .measures = {self->measures[HPA_OLD], self->measures[HPA_NEWER]},
        .function_ids = {self->id_of_symbol[HPA_OLD], self->id_of_symbol[HPA_NEWER]},
        .function_count = self->function_ids,
        .scale = diff->scale};
    hpa_owners owners = hpa_owners_of(self->pool, input, self->entries.items->measured,
                                      HPA_MAX(diff->precision, diff->noise));
    self->owners.items = owners.items;
    self->owners.count = owners.count;
}

/* The growth of the incomplete stacks that may match a focus. The selected stacks do not show it.
 */
static double hidden_growth_of(hpa_pool *pool, const hpa_diff *diff)
{
    const hpa_measure *newer = diff->measures[HPA_NEWER];
    if (newer->snapshot || !newer->selection->options.focus.count)
        return 0;
    hpa_figure figures[HPA_SIDES];
    for (int side = 0; side < HPA_SIDES; side++) {
        hpa_part part = hpa_part_of(pool, diff->measures[side]->selection, NULL);
        figures[side] = hpa_figure_of(pool, &part, diff->measures[side]->metric, false);
    }
    double hidden = hpa_growth_bounds(pool, &figures[HPA_OLD], &figures[HPA_NEWER]).upper
                    - (figures[HPA_NEWER].value - figures[HPA_OLD].value);
    return isfinite(hidden) && hidden > (double)diff->precision * diff->scale ? hidden : 0;
}

hpa_diff_result *hpa_list_changes(hpa_pool *pool, const hpa_selections runs[HPA_SIDES],
                                  const hpa_measure_choice choices[HPA_SIDES],
                                  hpa_matchings *matchings)
{
    hpa_measures measures[HPA_SIDES] = {0};
    measure_runs(pool, measures, runs, choices);
    hpa_diff *diff = HPA_NEW(pool, hpa_diff, 1);
    *diff = hpa_diff_of_runs(measures, matchings);
    hpa_diff_result *self = hpa_list_changed_functions(pool, diff);
    hpa_explain_largest_entries(self);
    self->totals = hpa_compare_totals(pool, measures);
    self->stacks = hpa_list_short_stacks(self, SIZE_MAX);
    for (int side = 0; side < HPA_SIDES; side++)
        HPA_EACH (run, runs[side])
            HPA_PUSH(pool, self->runs[side], *run);
    if (choices[0].kind == HPA_BY_METRIC && !choices[0].metric)
        self->matchings = matchings;
    list_owners(self);
    self->entries.items->hidden_growth = hidden_growth_of(pool, diff);
    return self;
}

/* A diff is shown whatever it compares, but it says when the comparison may mislead. */
static const char *warning_on(hpa_pool *pool, const hpa_build *builds, hpa_metric metric)
{
    hpa_buffer text = {0};
    const char *unlike = hpa_why_unlike(pool, builds[HPA_OLD].runs.items[0],
                                        builds[HPA_NEWER].runs.items[0], metric, "baseline");
    if (unlike)
        hpa_append_format(pool, &text, "the two sides were not recorded alike. %s", unlike);
    for (int side = 0; side < HPA_SIDES; side++)
        if (builds[side].relation != HPA_REPEATS)
            hpa_append_item(
                pool, &text, "; ",
                hpa_format(
                    pool,
                    "the median of the %zu %s runs is shown, though they are not known to be "
                    "repeats: %s. %s says what they are",
                    builds[side].runs.count, side == HPA_OLD ? "old" : "new", builds[side].reason,
                    hpa_option_name(pool, "files-are")));
    return text.count ? hpa_buffer_string(pool, &text) : NULL;
}

static void *make_diff(hpa_pool *pool, const void *arguments)
{
    const hpa_comparison_call *call = arguments;
    const hpa_build *builds = hpa_builds_of(pool, call);
    hpa_selections runs[] = {builds[HPA_OLD].runs, builds[HPA_NEWER].runs};
    hpa_diff_result *self =
        hpa_list_changes(pool, runs, call->options->choices, hpa_matchings_new(pool));
    self->entries.items->warning = warning_on(pool, builds, self->measures[HPA_NEWER]->metric);
    return self;
}

hpa_diff_result *hpa_diff_new(const hpa_selection *const *old_runs, size_t old_count,
                              const hpa_selection *const *new_runs, size_t new_count,
                              const hpa_options *options, hpa_error *error)
{
    hpa_comparison_call call = hpa_comparison_of(old_runs, old_count, new_runs, new_count, options);
    return hpa_make_handle(make_diff, &call, error);
}

const hpa_diff_entry *hpa_diff_at(const hpa_diff_result *diff, size_t index)
{
    return HPA_ITEM_AT(diff->entries, index);
}

const hpa_diff_total *hpa_diff_total_at(const hpa_diff_result *diff, size_t index)
{
    return index < diff->totals.count ? &diff->totals.items[index].entry : NULL;
}

const hpa_owner_entry *hpa_diff_owner_at(const hpa_diff_result *diff, size_t index)
{
    return HPA_ITEM_AT(diff->owners, index);
}

const hpa_diff_stack *hpa_diff_stack_at(const hpa_diff_result *diff, size_t index)
{
    return index < diff->stacks.count ? &diff->stacks.items[index].entry : NULL;
}

uint32_t hpa_diff_stack_function(const hpa_diff_result *diff, size_t index, size_t level)
{
    const hpa_compared_stack *stack = HPA_ITEM_AT(diff->stacks, index);
    if (!stack || level >= stack->entry.depth)
        return UINT32_MAX;
    return diff->id_of_symbol[stack->side][hpa_symbol_at(diff->measures[stack->side]->selection,
                                                         stack->row, (uint32_t)level)];
}

void hpa_diff_free(hpa_diff_result *diff)
{
    if (diff)
        hpa_pool_free(diff->pool);
}
