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

uint64_t hpa_moment_ticks(hpa_pool *pool, const hpa_profile *profile, hpa_moment moment)
{
    double seconds = hpa_seconds_per_unit(profile);
    if (moment.in_seconds && seconds == 0)
        hpa_fail(pool, HPA_UNSUPPORTED,
                 "this profile's clock does not count seconds; give %s as a plain number",
                 hpa_option_name(pool, "at"));
    double ticks =
        (moment.in_seconds ? moment.amount / seconds : moment.amount) * ticks_per_unit(profile)
        + 0.5;
    return ticks >= 0x1p64 ? UINT64_MAX : (uint64_t)ticks;
}
