#include "measure/spacetime.h"

#include "model/timeline.h"

#include <math.h>

/* Trapezoids give each snapshot half of the time to each neighbour. */
static double time_weight(const hpa_profile *profile, const hpa_snapshot *snapshot)
{
    const hpa_snapshot *before = snapshot > profile->snapshots.items ? snapshot - 1 : snapshot;
    const hpa_snapshot *after = snapshot < &HPA_LAST(profile->snapshots) ? snapshot + 1 : snapshot;
    return (double)(after->time - before->time) / 2
           / (double)HPA_MAX(profile->facts[HPA_FACT_TICKS_PER_UNIT], 1);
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
static double *answerable_spacetime(hpa_pool *pool, const hpa_profile *profile)
{
    const hpa_snapshot *all = profile->snapshots.items;
    size_t count = profile->snapshots.count, before = count, after = 0;
    double *answerable = memset(hpa_resize(pool, NULL, count + 1, sizeof *answerable), 0,
                                (count + 1) * sizeof *answerable);
    for (size_t i = 0; i < count; i++) {
        if (shows_stacks(&all[i]))
            before = i;
        for (after = HPA_MAX(after, i); after < count && !shows_stacks(&all[after]);)
            after++;
        double own = time_weight(profile, &all[i]) * (double)all[i].heap,
               toward_after = before == count;
        if (before < count && after < count && all[after].time > all[before].time)
            toward_after = (double)(all[i].time - all[before].time)
                           / (double)(all[after].time - all[before].time);
        answerable[before] += own * (1 - toward_after);
        answerable[after] += own * toward_after;
    }
    return answerable;
}

hpa_spacetime hpa_whole_spacetime(const hpa_profile *profile)
{
    double heap = 0, extra = 0, stacks = 0;
    HPA_EACH (snapshot, profile->snapshots) {
        double weight = time_weight(profile, snapshot);
        heap += weight * (double)snapshot->heap;
        extra += weight * (double)snapshot->extra;
        stacks += weight * (double)snapshot->stacks;
    }
    uint64_t ticks = profile->snapshots.count
                         ? HPA_LAST(profile->snapshots).time - profile->snapshots.items[0].time
                         : 0;
    return (hpa_spacetime){heap, extra, stacks, hpa_time_in_units(profile, (double)ticks)};
}

hpa_spacetime_steps hpa_spread_spacetime(hpa_pool *pool, const hpa_selection *selection,
                                         uint64_t *values)
{
    enum { EXACT_BITS = 52, ROUNDING_BITS = 20 };
    const hpa_profile *profile = selection->profile;
    double whole = hpa_whole_spacetime(profile).heap;
    if (whole == 0)
        return (hpa_spacetime_steps){.scale = 1};
    hpa_spacetime_steps steps = {.scale = ldexp(1, ilogb(whole) - EXACT_BITS)};

    double *answerable = answerable_spacetime(pool, profile);
    hpa_pool *scratch = hpa_pool_new(pool);
    double *parts = HPA_NEW(scratch, double, selection->rows.count);
    for (size_t i = 0; i < profile->snapshots.count; i++) {
        const hpa_snapshot *snapshot = &profile->snapshots.items[i];
        if (!shows_stacks(snapshot))
            continue;
        double per_byte = answerable[i] / (double)snapshot->heap;
        hpa_share_reader shares = hpa_read_shares(snapshot);
        while (hpa_next_share(&shares))
            if (selection->row_of_record[shares.record] != HPA_NONE)
                parts[selection->row_of_record[shares.record]] += per_byte * (double)shares.bytes;
    }
    hpa_release(answerable);

    size_t largest = 0;
    for (size_t row = 0; row < selection->rows.count; row++) {
        values[row] = (uint64_t)llround(parts[row] / steps.scale);
        steps.total += values[row];
        if (values[row] > values[largest])
            largest = row;
    }
    hpa_pool_free(scratch);
    if (selection->is_filtered)
        return steps;
    /* What is missing has no stack, unless it is so little that it comes from rounding. */
    uint64_t total = (uint64_t)(whole / steps.scale);
    bool is_rounding = steps.total + (1U << ROUNDING_BITS) > total;
    values[is_rounding ? largest : selection->rows.count - 1] += total - steps.total;
    steps.total = total;
    return steps;
}

hpa_spacetime hpa_spacetime_of(hpa_pool *pool, const hpa_selection *selection)
{
    hpa_spacetime whole = hpa_whole_spacetime(selection->profile);
    if (!selection->is_filtered || !selection->profile->snapshots.count)
        return whole;
    hpa_pool *scratch = hpa_pool_new(pool);
    hpa_spacetime_steps part =
        hpa_spread_spacetime(scratch, selection, HPA_NEW(scratch, uint64_t, selection->rows.count));
    hpa_pool_free(scratch);
    return (hpa_spacetime){.heap = (double)part.total * part.scale, .duration = whole.duration};
}
