#include "model/mapped_memory.h"

#include "model/column.h"

typedef struct {
    uint64_t live, total, left_at_exit;
    uint64_t changed;      /* the number of the last change to it */
    uint64_t live_at_peak; /* filled in by its first change after the peak */
} record_sums;

struct hpa_mapped_memory {
    hpa_pool *pool;
    HPA_VEC(record_sums) records;
    uint64_t changes, live, peak, peak_change;
    bool is_watched;
};

hpa_mapped_memory *hpa_mapped_memory_new(hpa_pool *pool)
{
    hpa_mapped_memory *memory = HPA_NEW(pool, hpa_mapped_memory, 1);
    memory->pool = pool;
    return memory;
}

void hpa_watch_mappings(hpa_mapped_memory *memory)
{
    memory->is_watched = true;
}

static uint64_t live_at_peak(const hpa_mapped_memory *memory, const record_sums *sums)
{
    return sums->changed > memory->peak_change ? sums->live_at_peak : sums->live;
}

/* Copying all records at each new peak would be quadratic, so each saves its own figure. */
static record_sums *sums_to_change(hpa_mapped_memory *memory, hpa_stack_id record)
{
    while (memory->records.count <= record)
        HPA_PUSH(memory->pool, memory->records, (record_sums){0});
    record_sums *sums = &memory->records.items[record];
    sums->live_at_peak = live_at_peak(memory, sums);
    sums->changed = ++memory->changes;
    return sums;
}

void hpa_count_unmapped(hpa_mapped_memory *memory, hpa_mapped_range range, bool is_left_at_exit)
{
    uint64_t bytes = range.end - range.start;
    record_sums *sums = sums_to_change(memory, range.record);
    sums->live -= bytes;
    sums->left_at_exit += is_left_at_exit ? bytes : 0;
    memory->live -= bytes;
}

void hpa_map_range(hpa_mapped_memory *memory, hpa_pool *pool, hpa_mapped_ranges *ranges,
                   hpa_mapped_range range)
{
    uint64_t bytes = range.end - range.start;
    hpa_insert_range(pool, ranges, range);
    record_sums *sums = sums_to_change(memory, range.record);
    sums->total = hpa_add(pool, sums->total, bytes);
    sums->live += bytes;
    memory->live = hpa_add(pool, memory->live, bytes);
    if (memory->live > memory->peak) {
        memory->peak = memory->live;
        memory->peak_change = memory->changes;
    }
}

void hpa_restore_range(hpa_mapped_memory *memory, hpa_pool *pool, hpa_mapped_ranges *ranges,
                       hpa_mapped_range range)
{
    hpa_map_range(memory, pool, ranges, range);
    memory->records.items[range.record].total -= range.end - range.start;
}

hpa_stack_id hpa_record_mapped_at(const hpa_mapped_ranges *ranges, uint64_t address)
{
    size_t index = hpa_first_range_above(ranges, address);
    return index < ranges->count && ranges->items[index].start <= address
               ? ranges->items[index].record
               : HPA_NONE;
}

static hpa_metric add_column(hpa_profile *profile, hpa_metric_info info)
{
    info.dimension = HPA_IN_BYTES;
    info.adds_up = true;
    info.blocks = HPA_NO_METRIC;
    hpa_metric metric = hpa_add_column(profile, info);
    if (metric == HPA_NO_METRIC)
        hpa_fail(profile->pool, HPA_UNSUPPORTED, "the profile has no room for the metric %s",
                 info.name);
    return metric;
}

void hpa_charge_mapped_memory(const hpa_mapped_memory *memory, hpa_profile *profile)
{
    if (!memory->records.count && !memory->is_watched)
        return;
    hpa_metric peak = add_column(profile, (hpa_metric_info){.name = "peak-mapped-bytes",
                                                            .title = "Peak mapped",
                                                            .phrase = "mapped at their peak",
                                                            .quantity = HPA_QUANTITY_LIVE,
                                                            .when = HPA_WHEN_PEAK});
    hpa_metric end = add_column(profile, (hpa_metric_info){.name = "end-mapped-bytes",
                                                           .title = "Still mapped",
                                                           .phrase = "mapped at the end",
                                                           .quantity = HPA_QUANTITY_LIVE,
                                                           .when = HPA_WHEN_END});
    hpa_metric total = add_column(profile, (hpa_metric_info){.name = "total-mapped-bytes",
                                                             .title = "Total mapped",
                                                             .phrase = "mapped over the whole run",
                                                             .quantity = HPA_QUANTITY_ALLOCATED,
                                                             .when = HPA_WHEN_THROUGHOUT});
    for (hpa_stack_id record = 0; record < memory->records.count; record++) {
        const record_sums *sums = &memory->records.items[record];
        hpa_charge(profile, record, peak, live_at_peak(memory, sums));
        hpa_charge(profile, record, end,
                   sums->live + (profile->coverage.ends_before_exit ? 0 : sums->left_at_exit));
        hpa_charge(profile, record, total, sums->total);
    }
}

bool hpa_is_mapped_metric(const char *name)
{
    return hpa_matches_any("peak-mapped-bytes|end-mapped-bytes|total-mapped-bytes", name);
}
