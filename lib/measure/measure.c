#include "measure/measure.h"

#include "base/option_name.h"
#include "model/column.h"
#include "readers/formats.h"

void hpa_require_metric(hpa_pool *pool, const hpa_profile *profile, hpa_metric metric)
{
    const hpa_metric_info *info = hpa_metric_of(profile, metric);
    if (!hpa_has(profile, metric) && profile->snapshots.count
        && (metric == HPA_SURVIVING_BYTES || metric == HPA_SURVIVING_BLOCKS)
        && !hpa_is_span(profile))
        hpa_fail(pool, HPA_UNSUPPORTED, "%s is of a span of time; give one with %s", info->name,
                 hpa_option_name(pool, "between"));
    if (!hpa_has(profile, metric))
        hpa_fail(
            pool, HPA_UNSUPPORTED, "this %s%s profile has no %s; %s. It has %s",
            hpa_is_span(profile) ? "span of a " : "", profile->properties[HPA_PROPERTY_PROFILER],
            info->name,
            hpa_format(pool,
                       hpa_is_span(profile) ? "that takes a whole run or a trace, from %s"
                                            : "record with %s",
                       hpa_profilers_recording(pool, metric)),
            hpa_column_names(pool, profile,
                             profile->metrics
                                 | (hpa_has(profile, HPA_SPACETIME) ? HPA_BIT(HPA_SPACETIME) : 0)));
    if (!info->adds_up)
        hpa_fail(pool, HPA_UNSUPPORTED,
                 "%s does not add up across stacks; `tree` shows it on each leaf", info->name);
}

hpa_metric hpa_preferred_metric(uint32_t set)
{
    static const hpa_metric FAVOURITES[] = {HPA_PEAK_BYTES, HPA_TOTAL_BYTES, HPA_END_BYTES};
    for (size_t i = 0; i < HPA_COUNT(FAVOURITES); i++)
        if (set & HPA_BIT(FAVOURITES[i]))
            return FAVOURITES[i];
    for (hpa_metric metric = 0; metric < HPA_STORED_METRICS; metric++)
        if ((set & HPA_BIT(metric)) && hpa_metric_table[metric].adds_up)
            return metric;
    return HPA_PEAK_BYTES;
}

hpa_metric hpa_default_metric(const hpa_profile *profile, uint32_t set)
{
    return profile->coverage.is_dump && (set & HPA_BIT(HPA_END_BYTES)) ? HPA_END_BYTES
                                                                       : hpa_preferred_metric(set);
}

static void *zeroed_per_row(hpa_pool *pool, const hpa_selection *selection, size_t size)
{
    return memset(hpa_resize(pool, NULL, selection->rows.count, size), 0,
                  selection->rows.count * size);
}

static hpa_measure empty_measure(hpa_pool *pool, const hpa_selection *selection)
{
    return (hpa_measure){.pool = pool,
                         .selection = selection,
                         .metric = HPA_NO_METRIC,
                         .scale = 1,
                         .values = zeroed_per_row(pool, selection, sizeof(uint64_t)),
                         .listed = zeroed_per_row(pool, selection, sizeof(bool))};
}

void hpa_measure_release(hpa_measure *measure)
{
    hpa_release(measure->values);
    hpa_release(measure->blocks);
    hpa_release(measure->listed);
    *measure = (hpa_measure){0};
}

static uint64_t fill_column(const hpa_selection *selection, hpa_metric metric, uint64_t *values)
{
    for (size_t row = 0; row < selection->rows.count; row++)
        values[row] = hpa_row_value(selection, &selection->rows.items[row], metric);
    return selection->totals[metric];
}

hpa_measure hpa_measure_metric(hpa_pool *pool, const hpa_selection *selection, hpa_metric metric)
{
    hpa_require_metric(pool, selection->profile, metric);
    const hpa_metric_info *info = hpa_metric_of(selection->profile, metric);
    hpa_measure measure = empty_measure(pool, selection);
    measure.metric = metric;
    measure.name = info->name;
    measure.dimension = info->dimension;
    if (metric == HPA_SPACETIME) {
        hpa_spacetime_steps steps = hpa_spread_spacetime(pool, selection, measure.values);
        measure.total = steps.total;
        measure.scale = steps.scale;
    } else {
        measure.total = fill_column(selection, metric, measure.values);
    }
    if (hpa_has(selection->profile, info->blocks)) {
        measure.blocks = zeroed_per_row(pool, selection, sizeof(uint64_t));
        measure.total_blocks = fill_column(selection, info->blocks, measure.blocks);
    }
    /* The records of a timeline are those of all its moments; most are absent from any one. */
    bool lists_all = !selection->profile->snapshots.count;
    for (size_t row = 0; row < selection->rows.count; row++)
        measure.listed[row] = measure.values[row] || (measure.blocks && measure.blocks[row])
                              || (lists_all && selection->rows.items[row].record != HPA_NONE);
    return measure;
}

hpa_measure hpa_measure_snapshot(hpa_pool *pool, const hpa_selection *selection,
                                 const hpa_snapshot *snapshot)
{
    hpa_measure measure = empty_measure(pool, selection);
    measure.snapshot = snapshot;
    measure.name = "live-bytes";
    hpa_share_reader shares = hpa_read_shares(snapshot);
    while (hpa_next_share(&shares)) {
        uint32_t row = selection->row_of_record[shares.record];
        if (row == HPA_NONE)
            continue;
        measure.values[row] += shares.bytes;
        measure.listed[row] = true;
        measure.total += shares.bytes;
    }
    if (!selection->is_filtered) {
        measure.values[selection->rows.count - 1] = snapshot->heap - measure.total;
        measure.listed[selection->rows.count - 1] = snapshot->heap > measure.total;
        measure.total = snapshot->heap;
    }
    return measure;
}

static const char *detailed_numbers(hpa_pool *pool, const hpa_profile *profile)
{
    enum { MOST_LISTED = 30 };
    hpa_buffer list = {0};
    size_t count = 0;
    HPA_EACH (snapshot, profile->snapshots)
        if (snapshot->detailed && count++ < MOST_LISTED)
            hpa_append_item(pool, &list, ", ", hpa_format(pool, "%" PRIu64, snapshot->number));
    if (count > MOST_LISTED)
        hpa_append_string(pool, &list, " and more (`timeline` lists them)");
    return hpa_buffer_string(pool, &list);
}

static const hpa_snapshot *chosen_snapshot(hpa_pool *pool, const hpa_profile *profile,
                                           const hpa_measure_choice *choice)
{
    if (!profile->snapshots.count)
        hpa_fail(pool, HPA_UNSUPPORTED, "this %s profile has no snapshots; record with %s",
                 profile->properties[HPA_PROPERTY_PROFILER],
                 hpa_profilers_recording(pool, HPA_SPACETIME));
    if (!hpa_largest_snapshot(&profile->snapshots, true))
        hpa_fail(pool, HPA_UNSUPPORTED,
                 "no snapshot of this profile is detailed; record with Massif's --detailed-freq=1");
    if (choice->kind == HPA_AT_SNAPSHOT) {
        HPA_EACH (snapshot, profile->snapshots)
            if (snapshot->detailed && snapshot->number == choice->snapshot)
                return snapshot;
        hpa_fail(pool, HPA_UNSUPPORTED,
                 "there is no detailed snapshot %" PRIu64 "; the detailed ones are %s",
                 choice->snapshot, detailed_numbers(pool, profile));
    }
    if (choice->moment_index < profile->moments.count)
        return &profile->moments.items[choice->moment_index];
    return hpa_nearest_detailed(pool, profile, choice->moment, !hpa_is_absolute(choice->moment));
}

hpa_measure hpa_measure_chosen(hpa_pool *pool, const hpa_selection *selection,
                               const hpa_measure_choice *choice)
{
    if (choice->kind != HPA_BY_METRIC)
        return hpa_measure_snapshot(pool, selection,
                                    chosen_snapshot(pool, selection->profile, choice));
    const hpa_profile *profile = selection->profile;
    hpa_metric metric = choice->metric
                            ? hpa_column_named(pool, profile, hpa_text_of(choice->metric))
                            : hpa_default_metric(profile, profile->metrics);
    /* A dump with nothing in use, as from `go test -memprofile`, is about its allocations. */
    if (!choice->metric && metric == HPA_END_BYTES && !profile->totals[metric]
        && !profile->snapshots.count && profile->totals[HPA_TOTAL_BYTES])
        metric = HPA_TOTAL_BYTES;
    return hpa_measure_metric(pool, selection, metric);
}

hpa_spacetime hpa_spacetime_under(const hpa_measure *measure)
{
    const hpa_selection *selection = measure->selection;
    if (measure->metric != HPA_SPACETIME || !selection->is_filtered)
        return hpa_spacetime_of(measure->pool, selection);
    return (hpa_spacetime){.heap = (double)measure->total * measure->scale,
                           .duration = hpa_whole_spacetime(selection->profile).duration};
}

uint64_t *hpa_sum_by_site(hpa_pool *pool, const hpa_selection *selection, const uint64_t *by_row)
{
    uint64_t *sums = HPA_NEW(pool, uint64_t, selection->symbols.count);
    for (size_t row = 0; by_row && row < selection->rows.count; row++)
        if (by_row[row])
            sums[hpa_symbol_at(selection, &selection->rows.items[row], 0)] += by_row[row];
    return sums;
}

hpa_ranking hpa_rank_sites(const hpa_measure *measure)
{
    hpa_pool *scratch = hpa_pool_new(measure->pool);
    hpa_ranking sites =
        hpa_rank(measure->pool, hpa_sum_by_site(scratch, measure->selection, measure->values),
                 measure->selection->symbols.count);
    hpa_pool_free(scratch);
    return sites;
}
