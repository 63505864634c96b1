#include "analysis/spacetime.h"

#include <math.h>

/* Trapezoids give each snapshot half of the time to each neighbour. */
static long double time_weight(const hpa_profile *profile, const hpa_snapshot *snapshot)
{
    const hpa_snapshot *before = snapshot > profile->snapshots.items ? snapshot - 1 : snapshot;
    const hpa_snapshot *after = snapshot < &HPA_LAST(profile->snapshots) ? snapshot + 1 : snapshot;
    return (long double)(after->time - before->time) / 2
           / (long double)HPA_MAX(profile->facts[HPA_FACT_TICKS_PER_UNIT], 1);
}

static bool shows_stacks(const hpa_snapshot *snapshot)
{
    return snapshot->detailed && snapshot->heap;
}

/*
 * How much of the heap's spacetime each detailed snapshot answers for. A snapshot without a tree
 * is taken to be made up like the detailed ones on either side, the nearer counting for more. So
 * the parts add up to the whole, and are exact if all snapshots are detailed.
 */
static long double *answerable_spacetime(hpa_pool *pool, const hpa_profile *profile)
{
    const hpa_snapshot *all = profile->snapshots.items;
    size_t count = profile->snapshots.count, before = count, after = 0;
    long double *answerable = memset(hpa_resize(pool, NULL, count + 1, sizeof *answerable), 0,
                                     (count + 1) * sizeof *answerable);
    for (size_t i = 0; i < count; i++) {
        if (shows_stacks(&all[i]))
            before = i;
        for (after = HPA_MAX(after, i); after < count && !shows_stacks(&all[after]);)
            after++;
        long double own = time_weight(profile, &all[i]) * (long double)all[i].heap,
                    toward_after = before == count;
        if (before < count && after < count && all[after].time > all[before].time)
            toward_after = (long double)(all[i].time - all[before].time)
                           / (long double)(all[after].time - all[before].time);
        answerable[before] += own * (1 - toward_after);
        answerable[after] += own * toward_after;
    }
    return answerable;
}

static hpa_spacetime whole_spacetime(const hpa_profile *profile)
{
    long double heap = 0, extra = 0, stacks = 0;
    HPA_EACH (snapshot, profile->snapshots) {
        long double weight = time_weight(profile, snapshot);
        heap += weight * (long double)snapshot->heap;
        extra += weight * (long double)snapshot->extra;
        stacks += weight * (long double)snapshot->stacks;
    }
    uint64_t ticks = profile->snapshots.count
                         ? HPA_LAST(profile->snapshots).time - profile->snapshots.items[0].time
                         : 0;
    return (hpa_spacetime){(double)heap, (double)extra, (double)stacks,
                           hpa_time_in_units(profile, (double)ticks)};
}

void hpa_spread_spacetime(hpa_measure *measure)
{
    enum { EXACT_BITS = 52, ROUNDING_BITS = 20 };
    const hpa_selection *selection = measure->selection;
    const hpa_profile *profile = selection->profile;
    double whole = whole_spacetime(profile).heap;
    if (whole == 0)
        return;
    measure->scale = ldexp(1, ilogb(whole) - EXACT_BITS);

    long double *answerable = answerable_spacetime(measure->pool, profile);
    double *parts = HPA_NEW(measure->pool, double, selection->rows.count);
    for (size_t i = 0; i < profile->snapshots.count; i++) {
        const hpa_snapshot *snapshot = &profile->snapshots.items[i];
        if (!shows_stacks(snapshot))
            continue;
        double per_byte = (double)(answerable[i] / (long double)snapshot->heap);
        hpa_share_reader shares = hpa_read_shares(snapshot);
        while (hpa_next_share(&shares))
            if (selection->row_of_record[shares.record] != HPA_NONE)
                parts[selection->row_of_record[shares.record]] += per_byte * (double)shares.bytes;
    }
    hpa_release(answerable);

    size_t largest = 0;
    for (size_t row = 0; row < selection->rows.count; row++) {
        measure->values[row] = (uint64_t)llround(parts[row] / measure->scale);
        measure->total += measure->values[row];
        if (measure->values[row] > measure->values[largest])
            largest = row;
    }
    if (selection->is_filtered)
        return;
    /* What is missing has no stack, unless it is so little that it comes from rounding. */
    uint64_t total = (uint64_t)(whole / measure->scale);
    bool is_rounding = measure->total + (1U << ROUNDING_BITS) > total;
    measure->values[is_rounding ? largest : selection->rows.count - 1] += total - measure->total;
    measure->total = total;
}

hpa_spacetime hpa_spacetime_of(hpa_pool *pool, const hpa_selection *selection)
{
    hpa_spacetime whole = whole_spacetime(selection->profile);
    if (!selection->is_filtered || !selection->profile->snapshots.count)
        return whole;
    hpa_measure measure = hpa_measure_metric(pool, selection, HPA_SPACETIME);
    hpa_spacetime part = {.heap = (double)measure.total * measure.scale,
                          .duration = whole.duration};
    hpa_measure_release(&measure);
    return part;
}
