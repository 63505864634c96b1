#include "model/timeline.h"

#include "base/option_name.h"

void hpa_write_allocation(hpa_pool *pool, hpa_share_writer *writer, hpa_allocation allocation)
{
    hpa_write_share(pool, writer, (hpa_stack_id)allocation.record, allocation.bytes);
    hpa_append_varint(pool, &writer->packed, allocation.blocks);
    hpa_append_varint(pool, &writer->packed, allocation.live_blocks);
}

bool hpa_next_allocation(hpa_text *rest, hpa_allocation *allocation)
{
    hpa_text unread = *rest;
    uint64_t step;
    if (!hpa_take_varint(&unread, &step) || !hpa_take_varint(&unread, &allocation->bytes)
        || !hpa_take_varint(&unread, &allocation->blocks)
        || !hpa_take_varint(&unread, &allocation->live_blocks))
        return false;
    *rest = unread;
    allocation->record = hpa_after_step(allocation->record, step);
    return true;
}

static hpa_text copied(hpa_profile *profile, hpa_text packed)
{
    return (hpa_text){packed.length ? hpa_copy(profile->pool, packed) : "", packed.length};
}

void hpa_append_snapshot(hpa_profile *profile, hpa_snapshot snapshot)
{
    hpa_check_count(profile, profile->snapshots.count + 1);
    snapshot.shares = copied(profile, snapshot.shares);
    snapshot.allocations = copied(profile, snapshot.allocations);
    HPA_PUSH(profile->pool, profile->snapshots, snapshot);
}

const hpa_snapshot *hpa_largest_snapshot(const hpa_snapshots *snapshots, bool must_be_detailed)
{
    const hpa_snapshot *largest = NULL;
    HPA_EACH (snapshot, *snapshots) {
        if (must_be_detailed && !snapshot->detailed)
            continue;
        if (!largest || snapshot->heap > largest->heap
            || (snapshot->heap == largest->heap
                && snapshot->detailed + snapshot->marked_peak
                       > largest->detailed + largest->marked_peak))
            largest = snapshot;
    }
    return largest;
}

void hpa_charge_snapshot(hpa_profile *profile, hpa_metric metric, uint64_t heap,
                         const hpa_snapshot *tree)
{
    hpa_enable_metrics(profile, HPA_BIT(metric));
    if (tree) {
        hpa_share_reader shares = hpa_read_shares(tree);
        while (hpa_next_share(&shares))
            hpa_charge(profile, (hpa_stack_id)shares.record, metric, shares.bytes);
    }
    profile->totals[metric] = heap;
}

static double ticks_per_unit(const hpa_profile *profile)
{
    return (double)HPA_MAX(profile->facts[HPA_FACT_TICKS_PER_UNIT], 1);
}

double hpa_time_in_units(const hpa_profile *profile, double ticks)
{
    return ticks / ticks_per_unit(profile);
}

double hpa_seconds_per_unit(const hpa_profile *profile)
{
    const char *unit = profile->properties[HPA_PROPERTY_TIME_UNIT];
    return hpa_same(unit, "s") ? 1 : hpa_same(unit, "ms") ? 1e-3 : hpa_same(unit, "µs") ? 1e-6 : 0;
}

uint64_t hpa_start_time(const hpa_profile *profile)
{
    return HPA_MIN(profile->coverage.span_start, hpa_end_time(profile));
}

uint64_t hpa_end_time(const hpa_profile *profile)
{
    return profile->snapshots.count ? HPA_LAST(profile->snapshots).time
                                    : profile->facts[HPA_FACT_END_TIME];
}

static uint64_t rounded(double ticks)
{
    return ticks + 0.5 >= 0x1p64 ? UINT64_MAX : (uint64_t)(ticks + 0.5);
}

uint64_t hpa_moment_ticks(hpa_pool *pool, const hpa_profile *profile, hpa_moment moment)
{
    if (moment.unit == HPA_THE_PEAK)
        return hpa_largest_snapshot(&profile->snapshots, false)->time;
    if (moment.unit == HPA_PERCENT_OF_RUN) {
        uint64_t start = hpa_start_time(profile), length = hpa_end_time(profile) - start,
                 part = rounded(moment.amount / 100 * (double)length);
        if (moment.amount > 100)
            return UINT64_MAX;
        return start + (moment.amount == 100 ? length : HPA_MIN(part, length));
    }
    double seconds = hpa_seconds_per_unit(profile);
    if (moment.unit == HPA_SECONDS && seconds == 0)
        hpa_fail(pool, HPA_UNSUPPORTED,
                 "this profile's clock does not count seconds; give %s as a plain number",
                 hpa_option_name(pool, moment.option ? moment.option : "at"));
    return rounded((moment.unit == HPA_SECONDS ? moment.amount / seconds : moment.amount)
                   * ticks_per_unit(profile));
}

const hpa_snapshot hpa_empty_start = {.number = HPA_NONE,
                                      .detailed = true,
                                      .has_allocated = true,
                                      .shares = {"", 0},
                                      .allocations = {"", 0}};

const hpa_snapshot *hpa_nearest_detailed(hpa_pool *pool, const hpa_profile *profile,
                                         hpa_moment moment, bool may_be_empty)
{
    if (moment.unit == HPA_THE_PEAK)
        return hpa_largest_snapshot(&profile->snapshots, true);
    uint64_t wanted = hpa_moment_ticks(pool, profile, moment), nearest_gap = wanted;
    bool is_end = may_be_empty && wanted && wanted >= hpa_end_time(profile);
    const hpa_snapshot *nearest =
        may_be_empty && profile->snapshots.items[0].has_allocated && !hpa_is_span(profile)
            ? &hpa_empty_start
            : NULL;
    HPA_EACH (snapshot, profile->snapshots) {
        uint64_t gap = HPA_MAX(snapshot->time, wanted) - HPA_MIN(snapshot->time, wanted);
        /* A trace's peak has the time of the tick that follows it; that tick is what is meant. */
        bool follows_peak = nearest && nearest->marked_peak && nearest->has_allocated
                            && nearest->time == snapshot->time;
        if (!snapshot->detailed || (nearest && gap >= nearest_gap && !is_end && !follows_peak))
            continue;
        nearest = snapshot;
        nearest_gap = gap;
    }
    return nearest;
}
