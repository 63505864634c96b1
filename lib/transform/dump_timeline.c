/* Turns the dumps of a series into the snapshots and the columns of one profile. */
#include "transform/dump_series.h"
#include "transform/dump_series_state.h"

#include "model/in_use.h"
#include "model/invariants.h"
#include "model/timeline.h"

static uint64_t time_of(const hpa_dump_series *series, const stored_dump *dump, dump_order order)
{
    enum { NANOSECONDS_PER_MILLISECOND = 1000000 };
    uint64_t since_first = dump->key - series->dumps.items->key;
    return order == BY_PROFILER_CLOCK ? dump->key
           : order == BY_UNIX_TIME    ? since_first / NANOSECONDS_PER_MILLISECOND
           : order == BY_SEQUENCE     ? since_first
                                      : (uint64_t)(dump - series->dumps.items);
}

/* Counts of what was allocated say nothing about the time between two dumps if they fall. */
static bool has_allocations(const hpa_dump_series *series)
{
    for (size_t figure = ALLOCATED_BYTES; figure <= ALLOCATED_BLOCKS; figure++)
        HPA_EACH (dump, series->dumps)
            if (!(series->figures & HPA_BIT(figure))
                || (dump > series->dumps.items && dump->totals[figure] < dump[-1].totals[figure]))
                return false;
    return true;
}

/* `counted` has what the snapshots before have given each record, and what `snapshot` gives is
 * added. An estimate can fall a little from dump to dump, so the parts are kept within the whole.
 */
static hpa_text allocations_since(hpa_pool *pool, size_t records, record_figures *figures,
                                  record_figures *counted, hpa_allocation whole)
{
    hpa_share_writer writer = {0};
    for (hpa_stack_id record = 0; record < records; record++) {
        const uint64_t *now = figures[record];
        uint64_t *before = counted[record];
        hpa_allocation part = {
            record,
            HPA_MIN(whole.bytes,
                    now[ALLOCATED_BYTES] - HPA_MIN(now[ALLOCATED_BYTES], before[ALLOCATED_BYTES])),
            HPA_MIN(whole.blocks, now[ALLOCATED_BLOCKS]
                                      - HPA_MIN(now[ALLOCATED_BLOCKS], before[ALLOCATED_BLOCKS])),
            now[LIVE_BLOCKS]};
        whole.bytes -= part.bytes;
        whole.blocks -= part.blocks;
        before[ALLOCATED_BYTES] += part.bytes;
        before[ALLOCATED_BLOCKS] += part.blocks;
        if (part.bytes || part.blocks || part.live_blocks)
            hpa_write_allocation(pool, &writer, part);
    }
    return hpa_buffer_text(&writer.packed);
}

static void add_snapshots(const hpa_dump_series *series, dump_order order, record_figures *figures)
{
    hpa_profile *profile = series->profile;
    record_figures *counted = HPA_NEW(series->pool, record_figures, profile->records.count);
    hpa_snapshot snapshot = {.detailed = true, .has_allocated = has_allocations(series)};
    HPA_EACH (dump, series->dumps) {
        hpa_pool *scratch = hpa_pool_new(series->pool);
        hpa_unpack_dump(series, dump, figures);
        hpa_share_writer shares = {0};
        for (hpa_stack_id record = 0; record < profile->records.count; record++)
            if (figures[record][LIVE_BYTES])
                hpa_write_share(scratch, &shares, record, figures[record][LIVE_BYTES]);
        snapshot.number = order == BY_SEQUENCE ? dump->key : profile->snapshots.count;
        snapshot.time = time_of(series, dump, order);
        snapshot.heap = dump->totals[LIVE_BYTES];
        snapshot.shares = hpa_buffer_text(&shares.packed);
        if (snapshot.has_allocated) {
            snapshot.allocations = allocations_since(
                scratch, profile->records.count, figures, counted,
                (hpa_allocation){.bytes = dump->totals[ALLOCATED_BYTES] - snapshot.allocated_bytes,
                                 .blocks =
                                     dump->totals[ALLOCATED_BLOCKS] - snapshot.allocated_blocks});
            snapshot.allocated_bytes = dump->totals[ALLOCATED_BYTES];
            snapshot.allocated_blocks = dump->totals[ALLOCATED_BLOCKS];
        }
        hpa_append_snapshot(profile, snapshot);
        hpa_pool_free(scratch);
    }
}

/* `figures` are those of `dump`. */
static void charge_figure(const hpa_dump_series *series, const stored_dump *dump,
                          record_figures *figures, size_t figure, hpa_metric metric)
{
    hpa_profile *profile = series->profile;
    if (!(series->figures & HPA_BIT(figure))) {
        hpa_drop_metrics(profile, HPA_BIT(metric));
        return;
    }
    hpa_precision precision = profile->headers[HPA_END_BYTES].precision;
    hpa_enable_metrics(profile, HPA_BIT(metric));
    profile->headers[metric].precision = precision;
    for (hpa_stack_id record = 0; record < profile->records.count; record++)
        hpa_charge(profile, record, metric, figures[record][figure]);
    profile->totals[metric] = dump->totals[figure];
}

hpa_profile *hpa_dump_series_finish(hpa_dump_series *series, bool is_one_process)
{
    hpa_profile *profile = series->profile;
    dump_order order = hpa_sort_dumps(series);
    if (!is_one_process)
        hpa_require_one_process(series);
    if (order == BY_UNIX_TIME)
        profile->coverage.unix_time = series->dumps.items->key;
    if (order != BY_PROFILER_CLOCK) {
        hpa_set_property(profile, HPA_PROPERTY_TIME_UNIT,
                         order == BY_UNIX_TIME ? "ms" : HPA_UNIT_DUMPS);
        hpa_set_fact(profile, HPA_FACT_TICKS_PER_UNIT, 1);
    }
    record_figures *figures = HPA_NEW(series->pool, record_figures, profile->records.count + 1);
    add_snapshots(series, order, figures);
    for (size_t figure = 0; figure < FIGURES; figure++)
        charge_figure(series, &HPA_LAST(series->dumps), figures, figure, METRIC_OF_FIGURE[figure]);

    const hpa_snapshot *peak = hpa_largest_snapshot(&profile->snapshots, true);
    const stored_dump *largest = &series->dumps.items[peak - profile->snapshots.items];
    hpa_unpack_dump(series, largest, figures);
    charge_figure(series, largest, figures, LIVE_BYTES, HPA_PEAK_BYTES);
    charge_figure(series, largest, figures, LIVE_BLOCKS, HPA_PEAK_BLOCKS);
    hpa_mark_dump(profile);
    hpa_set_fact(profile, HPA_FACT_PEAK_TIME, peak->time);
    hpa_set_fact(profile, HPA_FACT_END_TIME, HPA_LAST(profile->snapshots).time);
    hpa_profile_finish(profile);
    hpa_pool_free(series->pool);
    return profile;
}
