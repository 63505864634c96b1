#include "api/diff.h"

#include "analysis/changes.h"
#include "analysis/likeness.h"
#include "api/builds.h"
#include "api/handle.h"

static void measure_runs(hpa_diff_result *self, const hpa_selections runs[HPA_SIDES],
                         const hpa_measure_choice choices[HPA_SIDES])
{
    if (!runs[HPA_OLD].count || !runs[HPA_NEWER].count)
        hpa_fail(self->pool, HPA_UNSUPPORTED, "a diff needs a run on each side");
    const hpa_profile *old = runs[HPA_OLD].items[0]->profile,
                      *newer = runs[HPA_NEWER].items[0]->profile;
    bool by_metric = choices[0].kind == HPA_BY_METRIC;
    hpa_metric metric =
        hpa_shared_metric(self->pool, old, newer,
                          by_metric ? choices[0].metric : hpa_metric_table[HPA_PEAK_BYTES].name);
    for (int side = 0; side < HPA_SIDES; side++) {
        const hpa_measure_choice *choice = &choices[choices[side].kind == HPA_BY_METRIC ? 0 : side];
        HPA_EACH (run, runs[side]) {
            hpa_shared_metric(self->pool, side == HPA_OLD ? (*run)->profile : old,
                              side == HPA_OLD ? newer : (*run)->profile,
                              hpa_metric_of(newer, metric)->name);
            HPA_PUSH(self->pool, self->measures[side],
                     by_metric ? hpa_measure_metric(self->pool, *run, metric)
                               : hpa_measure_chosen(self->pool, *run, choice));
        }
    }
}

/* Finding a function's line and caller is the costly part, so only the largest changes get them. */
static void describe_largest(hpa_diff_result *self)
{
    enum { DESCRIBED = 15 };
    const hpa_ids *order = &self->diff.order;
    hpa_site_changes changes = hpa_describe_changes(
        &self->diff, &(hpa_ids){order->items, HPA_MIN(order->count, DESCRIBED), 0});
    for (size_t i = 0; i < changes.count; i++)
        self->entries.items[i + 1].cause = hpa_public_cause(self->pool, &changes.items[i].cause);
}

hpa_diff_result *hpa_list_changes(hpa_pool *pool, const hpa_selections runs[HPA_SIDES],
                                  const hpa_measure_choice choices[HPA_SIDES])
{
    hpa_diff_result *self = HPA_NEW(pool, hpa_diff_result, 1);
    self->pool = pool;
    measure_runs(self, runs, choices);
    self->diff = hpa_diff_of_runs(self->measures);
    const hpa_diff *diff = &self->diff;

    hpa_measured *measured = HPA_NEW(pool, hpa_measured, 1);
    *measured = *hpa_measured_by(diff->measures[HPA_NEWER]);
    measured->scale = diff->scale;
    measured->total = diff->totals[HPA_NEWER];
    hpa_functions functions[] = {hpa_functions_of(pool, diff->measures[HPA_OLD]->selection),
                                 hpa_functions_of(pool, diff->measures[HPA_NEWER]->selection)};
    HPA_PUSH(pool, self->entries,
             (hpa_diff_entry){.measured = measured,
                              .old_total = diff->totals[HPA_OLD],
                              .new_total = diff->totals[HPA_NEWER],
                              .noise = diff->noise});
    HPA_EACH (id, diff->order) {
        const hpa_changed_function *changed = &diff->functions.items[*id];
        const hpa_function *sides[HPA_SIDES] = {NULL, NULL};
        for (int side = 0; side < HPA_SIDES; side++)
            if (changed->symbols[side] != HPA_NONE)
                sides[side] = hpa_function_of(&functions[side], changed->symbols[side]);
        HPA_PUSH(pool, self->entries,
                 (hpa_diff_entry){.measured = measured,
                                  .old_function = sides[HPA_OLD],
                                  .new_function = sides[HPA_NEWER],
                                  .status = hpa_change_names[changed->kind],
                                  .old_self = changed->self[HPA_OLD],
                                  .new_self = changed->self[HPA_NEWER],
                                  .old_total = changed->total[HPA_OLD],
                                  .new_total = changed->total[HPA_NEWER],
                                  .noise = changed->noise});
    }
    describe_largest(self);
    return self;
}

/* A diff is shown whatever it compares, but it says when the comparison may mislead. */
static const char *warning_on(hpa_pool *pool, const hpa_build *builds, hpa_metric metric)
{
    hpa_buffer text = {0};
    const char *unlike = hpa_why_unlike(pool, builds[HPA_OLD].runs.items[0],
                                        builds[HPA_NEWER].runs.items[0], metric);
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
    hpa_diff_result *self = hpa_list_changes(pool, runs, call->options->choices);
    self->entries.items->warning = warning_on(pool, builds, self->diff.measures[HPA_NEWER]->metric);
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

void hpa_diff_free(hpa_diff_result *diff)
{
    if (diff)
        hpa_pool_free(diff->pool);
}
