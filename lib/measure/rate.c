#include "measure/rate.h"

#include "model/units.h"

#include <math.h>

bool hpa_has_rates(const hpa_profile *profile)
{
    return profile->snapshots.count && hpa_has_allocations(&HPA_LAST(profile->snapshots))
           && hpa_end_time(profile) > hpa_start_time(profile);
}

void hpa_require_rates(hpa_pool *pool, const hpa_profile *profile)
{
    if (!hpa_has_rates(profile))
        hpa_fail(pool, HPA_UNSUPPORTED,
                 "this %s profile does not say when its blocks were allocated; that takes a trace "
                 "of heaptrack or mpatrol over some length of time, or hpz of version 2 made from "
                 "one",
                 profile->properties[HPA_PROPERTY_PROFILER]);
}

/*
 * The snapshots at which intervals end, by index. The peak ends none, since it lies between two
 * ticks. A short last interval joins the one before: heaptrack's clock stops before the program
 * does, and the last events would look like a burst. A first one that is a mere sliver of the run
 * joins the next, or what the program takes as it starts would set the scale of every chart.
 */
static hpa_ids interval_ends(hpa_pool *pool, const hpa_profile *profile, bool must_be_detailed)
{
    const hpa_snapshot *all = profile->snapshots.items;
    uint64_t start = hpa_start_time(profile);
    uint32_t last = (uint32_t)profile->snapshots.count - 1;
    hpa_ids ends = {0};
    for (uint32_t i = 0; i <= last; i++) {
        if (!all[i].has_allocated || (must_be_detailed && !all[i].detailed)
            || (all[i].marked_peak && i < last) || all[i].time <= start)
            continue;
        if (ends.count) {
            uint64_t end = all[HPA_LAST(ends)].time,
                     length = end - (ends.count > 1 ? all[ends.items[ends.count - 2]].time : start);
            ends.count -= all[i].time == end || (i == last && all[i].time - end < length / 2);
        }
        HPA_PUSH(pool, ends, i);
    }
    enum { SLIVERS_IN_A_MEAN_INTERVAL = 8 };
    uint64_t sliver =
        (all[last].time - start) / HPA_MAX(ends.count, 1) / SLIVERS_IN_A_MEAN_INTERVAL;
    size_t joined = 0;
    while (joined + 1 < ends.count && all[ends.items[joined]].time - start < sliver)
        joined++;
    ends.count -= joined;
    if (joined)
        memmove(ends.items, ends.items + joined, ends.count * sizeof *ends.items);
    return ends;
}

/* Goes through what the selection's rows allocated, interval by interval. */
typedef struct {
    const hpa_selection *selection;
    const hpa_ids *ends;
    size_t interval, next_snapshot;
    hpa_text rest;
    hpa_allocation allocation;
    hpa_symbol_id site;
} walk;

static bool step(walk *self)
{
    const hpa_selection *selection = self->selection;
    for (;;) {
        while (hpa_next_allocation(&self->rest, &self->allocation)) {
            uint32_t row = selection->row_of_record[self->allocation.record];
            if (row == HPA_NONE)
                continue;
            self->site = hpa_symbol_at(selection, &selection->rows.items[row], 0);
            return true;
        }
        if (self->next_snapshot > HPA_LAST(*self->ends))
            return false;
        self->interval += self->next_snapshot > self->ends->items[self->interval];
        self->rest = selection->profile->snapshots.items[self->next_snapshot++].allocations;
        self->allocation.record = 0;
    }
}

static uint64_t amount_of(const walk *self, hpa_metric metric)
{
    return metric == HPA_TOTAL_BYTES ? self->allocation.bytes : self->allocation.blocks;
}

static hpa_rates rates_up_to(hpa_pool *pool, const hpa_selection *selection, hpa_metric metric,
                             const hpa_ids *ends)
{
    hpa_rates rates = {.metric = metric};
    HPA_RESERVE(pool, rates.intervals, HPA_MAX(ends->count, 1));
    hpa_snapshot before = {.time = hpa_start_time(selection->profile)};
    HPA_EACH (end, *ends) {
        const hpa_snapshot *now = &selection->profile->snapshots.items[*end];
        hpa_interval interval = {
            .start = before.time,
            .end = now->time,
            .duration = hpa_time_in_units(selection->profile, (double)(now->time - before.time))};
        if (!selection->is_filtered) {
            interval.bytes = now->allocated_bytes - before.allocated_bytes;
            interval.blocks = now->allocated_blocks - before.allocated_blocks;
        }
        HPA_PUSH(pool, rates.intervals, interval);
        before = *now;
    }
    for (walk at = {.selection = selection, .ends = ends}; selection->is_filtered && step(&at);) {
        rates.intervals.items[at.interval].bytes += at.allocation.bytes;
        rates.intervals.items[at.interval].blocks += at.allocation.blocks;
    }
    return rates;
}

hpa_rates hpa_rates_of(hpa_pool *pool, const hpa_selection *selection, hpa_metric metric)
{
    hpa_require_rates(pool, selection->profile);
    hpa_ids ends = interval_ends(pool, selection->profile, selection->is_filtered);
    hpa_rates rates = rates_up_to(pool, selection, metric, &ends);
    hpa_release(ends.items);
    return rates;
}

static double per_tick(const hpa_rates *rates, size_t interval, uint64_t amount)
{
    return hpa_rate((hpa_rate_unit){.ticks = 1}, &rates->intervals.items[interval], amount);
}

size_t hpa_busiest_interval(const hpa_rates *rates)
{
    size_t busiest = 0;
    for (size_t i = 1; i < rates->intervals.count; i++)
        if (per_tick(rates, i, hpa_interval_value(rates, i))
            > per_tick(rates, busiest, hpa_interval_value(rates, busiest)))
            busiest = i;
    return busiest;
}

/* Sites are ranked by their highest rate, in parts of WHOLE: the highest rate of all together. */
static const uint64_t WHOLE = 1ULL << 50;

static uint64_t *highest_of_each_site(hpa_pool *pool, const hpa_rates *rates, walk at)
{
    size_t count = at.selection->symbols.count, busiest = hpa_busiest_interval(rates);
    double whole = per_tick(rates, busiest, hpa_interval_value(rates, busiest));
    uint64_t *highest = HPA_NEW(pool, uint64_t, count), *sum = HPA_NEW(pool, uint64_t, count);
    size_t *summed_in = HPA_NEW(pool, size_t, count);
    while (whole > 0 && step(&at)) {
        sum[at.site] =
            (summed_in[at.site] == at.interval ? sum[at.site] : 0) + amount_of(&at, rates->metric);
        summed_in[at.site] = at.interval;
        uint64_t parts =
            (uint64_t)ceil(per_tick(rates, at.interval, sum[at.site]) / whole * (double)WHOLE);
        highest[at.site] = HPA_MAX(highest[at.site], parts);
    }
    return highest;
}

hpa_rates hpa_site_rates(hpa_pool *pool, const hpa_selection *selection, hpa_metric metric,
                         size_t most, double percent)
{
    hpa_require_rates(pool, selection->profile);
    hpa_pool *scratch = hpa_pool_new(pool);
    hpa_ids ends = interval_ends(scratch, selection->profile, true);
    hpa_rates rates = rates_up_to(pool, selection, metric, &ends);
    walk at = {.selection = selection, .ends = &ends};
    hpa_ranking ranking =
        hpa_rank(scratch, highest_of_each_site(scratch, &rates, at), selection->symbols.count);
    uint32_t *band_plus_one = HPA_NEW(scratch, uint32_t, selection->symbols.count);
    HPA_EACH (site, ranking) {
        if (rates.sites.count == most || !hpa_reaches(site->value, WHOLE, percent))
            break;
        HPA_PUSH(pool, rates.sites, site->id);
        band_plus_one[site->id] = (uint32_t)rates.sites.count;
    }
    rates.other_sites = ranking.count - rates.sites.count;

    size_t rest = rates.sites.count, width = rest + 1;
    rates.values = HPA_NEW(pool, uint64_t, rates.intervals.count * width);
    for (size_t i = 0; i < rates.intervals.count; i++)
        rates.values[i * width + rest] = hpa_interval_value(&rates, i);
    while (step(&at)) {
        if (!band_plus_one[at.site])
            continue;
        rates.values[at.interval * width + band_plus_one[at.site] - 1] += amount_of(&at, metric);
        rates.values[at.interval * width + rest] -= amount_of(&at, metric);
    }
    hpa_pool_free(scratch);
    return rates;
}

hpa_rate_unit hpa_rate_unit_of(hpa_pool *pool, const hpa_profile *profile)
{
    double units_per_tick = hpa_time_in_units(profile, 1), seconds = hpa_seconds_per_unit(profile);
    if (seconds > 0)
        return (hpa_rate_unit){1 / (seconds * units_per_tick), "second"};
    return (hpa_rate_unit){1000 / units_per_tick,
                           hpa_format(pool, "1,000 %s", hpa_time_unit_name(profile))};
}
