#include "model/invariants.h"

#include "model/sizes.h"
#include "model/timeline.h"

static void require(const hpa_profile *profile, bool holds, const char *otherwise)
{
    if (!holds)
        hpa_fail(profile->pool, HPA_BAD_INPUT, "inconsistent profile: %s", otherwise);
}

static void check_columns(const hpa_profile *profile)
{
    HPA_EACH_COLUMN (metric, profile) {
        if (!hpa_metric_of(profile, metric)->adds_up)
            continue;
        uint64_t sum = 0;
        for (size_t record = 0; record < profile->records.count; record++)
            sum = hpa_add(profile->pool, sum, profile->columns[metric][record]);
        require(profile, sum <= profile->totals[metric],
                "its stacks add up to more than its total");
    }
}

static bool fits_within(hpa_usage part, hpa_usage whole)
{
    return part.total_bytes <= whole.total_bytes && part.total_blocks <= whole.total_blocks
           && part.end_bytes <= whole.end_bytes && part.end_blocks <= whole.end_blocks;
}

static void check_sizes(const hpa_profile *profile, const hpa_size_rows *rows)
{
    hpa_usage sum = {0};
    HPA_EACH (row, *rows) {
        if (row > rows->items && row->record != row[-1].record)
            sum = (hpa_usage){0};
        hpa_add_usage(profile->pool, &sum, row->usage);
        require(profile, row->min <= row->max, "a range of sizes ends before it starts");
        require(profile, fits_within(sum, hpa_record_usage(profile, row->record)),
                "its sizes add up to more than its total");
    }
}

static void check_timeline(const hpa_profile *profile)
{
    HPA_EACH (snapshot, profile->snapshots) {
        require(
            profile,
            snapshot == profile->snapshots.items
                || (snapshot[-1].time <= snapshot->time && snapshot[-1].number < snapshot->number),
            "its snapshots are out of order");
        hpa_add(profile->pool, hpa_add(profile->pool, snapshot->heap, snapshot->extra),
                snapshot->stacks);
        require(profile, snapshot->clock_rewind <= snapshot->time,
                "a snapshot is taken before time 0");
        uint64_t sum = 0;
        hpa_share_reader shares = hpa_read_shares(snapshot);
        while (hpa_next_share(&shares)) {
            require(profile, shares.record < profile->records.count,
                    "a snapshot names a stack that does not exist");
            sum = hpa_add(profile->pool, sum, shares.bytes);
        }
        require(profile, !shares.rest.length && sum <= snapshot->heap,
                "a snapshot's stacks do not fit its heap");
    }
}

static void check_allocations(const hpa_profile *profile)
{
    static const hpa_snapshot START = {0};
    const hpa_snapshot *counted = &START, *itemised = &START;
    HPA_EACH (snapshot, profile->snapshots) {
        if (!snapshot->has_allocated)
            continue;
        require(profile,
                counted->allocated_bytes <= snapshot->allocated_bytes
                    && counted->allocated_blocks <= snapshot->allocated_blocks,
                "its count of allocations falls");
        counted = snapshot;
        if (!snapshot->detailed)
            continue;
        hpa_allocation one = {0}, sum = {0};
        hpa_text rest = snapshot->allocations;
        for (uint64_t lowest = 0; hpa_next_allocation(&rest, &one); lowest = one.record + 1) {
            require(profile, lowest <= one.record && one.record < profile->records.count,
                    "a snapshot's allocations name a stack that does not exist, or out of order");
            sum.bytes = hpa_add(profile->pool, sum.bytes, one.bytes);
            sum.blocks = hpa_add(profile->pool, sum.blocks, one.blocks);
            sum.live_blocks = hpa_add(profile->pool, sum.live_blocks, one.live_blocks);
        }
        require(profile,
                !rest.length && sum.bytes <= snapshot->allocated_bytes - itemised->allocated_bytes
                    && sum.blocks <= snapshot->allocated_blocks - itemised->allocated_blocks,
                "a snapshot's stacks allocate more than the whole");
        itemised = snapshot;
    }
}

/* The profiler's threshold holds for each column that says nothing else of its precision. */
static void mark_threshold(hpa_profile *profile)
{
    uint64_t threshold = profile->facts[HPA_FACT_THRESHOLD];
    HPA_EACH_COLUMN (metric, profile)
        if (threshold && profile->headers[metric].precision.kind == HPA_EXACT)
            profile->headers[metric].precision = (hpa_precision){HPA_ABOVE_THRESHOLD, threshold};
}

void hpa_profile_finish(hpa_profile *profile)
{
    hpa_combine_sizes(profile->pool, &profile->sizes);
    hpa_combine_sizes(profile->pool, &profile->bins);
    require(profile,
            profile->properties[HPA_PROPERTY_UNIT] && profile->properties[HPA_PROPERTY_FORMAT]
                && profile->properties[HPA_PROPERTY_PROFILER],
            "it names no unit, format or profiler");
    check_columns(profile);
    check_sizes(profile, &profile->sizes);
    check_sizes(profile, &profile->bins);
    check_timeline(profile);
    check_allocations(profile);
    const char *fault =
        hpa_fault_in_surveys(profile->pool, &profile->surveys, profile->records.count);
    require(profile, !fault, fault);
    mark_threshold(profile);
}
