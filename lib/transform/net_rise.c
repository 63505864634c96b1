#include "transform/net_rise.h"

#include "model/column.h"
#include "model/exit_frees.h"
#include "model/units.h"

const hpa_exit_heap *hpa_exit_heap_of(hpa_pool *pool, const hpa_profile *profile)
{
    const hpa_snapshot *snapshot = hpa_last_before_exit(pool, profile);
    if (!snapshot)
        return NULL;
    size_t records = profile->records.count;
    hpa_exit_heap *heap = HPA_NEW(pool, hpa_exit_heap, 1);
    *heap =
        (hpa_exit_heap){.time = snapshot->time,
                        .bytes = HPA_NEW(pool, uint64_t, records),
                        .blocks = snapshot->has_allocated ? HPA_NEW(pool, uint64_t, records) : NULL,
                        .all_bytes = snapshot->heap};
    for (hpa_share_reader shares = hpa_read_shares(snapshot); hpa_next_share(&shares);)
        heap->bytes[shares.record] += shares.bytes;
    hpa_text rest = snapshot->allocations;
    for (hpa_allocation one = {0}; heap->blocks && hpa_next_allocation(&rest, &one);)
        heap->blocks[one.record] += one.live_blocks;
    return heap;
}

hpa_stack_id *hpa_first_records_of_stacks(hpa_pool *pool, const hpa_profile *profile)
{
    hpa_stack_id *firsts = HPA_NEW(pool, hpa_stack_id, profile->records.count);
    hpa_pool *scratch = hpa_pool_new(pool);
    hpa_digest_map first_of_stack = {0};
    for (hpa_stack_id id = 0; id < profile->records.count; id++) {
        const hpa_record *record = &profile->records.items[id];
        firsts[id] = id;
        if (!record->labels || !record->depth)
            continue;
        hpa_digest stack = hpa_digest_of(HPA_BYTES_OF(record->frames, record->depth));
        uint32_t first = hpa_digest_map_get(&first_of_stack, stack);
        if (first == HPA_NONE)
            hpa_digest_map_add(scratch, &first_of_stack, stack, id);
        else
            firsts[id] = first;
    }
    hpa_pool_free(scratch);
    return firsts;
}

static uint64_t excess(uint64_t value, uint64_t over)
{
    return value - HPA_MIN(value, over);
}

/* A stack's rise is shared among its records in proportion to their own rises. `all_after` includes
 * what belongs to no record. */
static void take_rise(hpa_pool *pool, hpa_profile *profile, hpa_metric metric,
                      const hpa_stack_id *firsts, const uint64_t *after, uint64_t all_after)
{
    size_t count = profile->records.count;
    uint64_t *column = profile->columns[metric], *rises = HPA_NEW(pool, uint64_t, count),
             *falls = HPA_NEW(pool, uint64_t, count);
    uint64_t rest_before = profile->totals[metric], rest_after = all_after, total = 0;
    for (size_t id = 0; id < count; id++) {
        rest_before -= column[id];
        rest_after = excess(rest_after, after[id]);
        falls[firsts[id]] += excess(column[id], after[id]);
        column[id] = excess(after[id], column[id]);
        rises[firsts[id]] += column[id];
    }
    for (size_t id = 0; id < count; id++) {
        uint64_t *rise = &rises[firsts[id]], *fall = &falls[firsts[id]], own = column[id];
        if (!own)
            continue;
        uint64_t offset =
            (uint64_t)(__extension__(unsigned __int128) HPA_MIN(*fall, *rise) * own / *rise);
        *rise -= own;
        *fall -= offset;
        total += column[id] = own - offset;
    }
    profile->totals[metric] = total + excess(rest_after, rest_before);
}

void hpa_take_net_rise(hpa_pool *pool, hpa_profile *profile, uint64_t from,
                       const hpa_exit_heap *at_exit)
{
    hpa_pool *scratch = hpa_pool_new(pool);
    const hpa_stack_id *firsts = hpa_first_records_of_stacks(scratch, profile);
    for (int in_blocks = 0; in_blocks < 2; in_blocks++) {
        hpa_metric rise = in_blocks ? HPA_SURVIVING_BLOCKS : HPA_SURVIVING_BYTES,
                   end = in_blocks ? HPA_END_BLOCKS : HPA_END_BYTES;
        const uint64_t *after = profile->columns[end];
        uint64_t all_after = profile->totals[end];
        if (at_exit) {
            after = in_blocks ? at_exit->blocks : at_exit->bytes;
            all_after = in_blocks ? 0 : at_exit->all_bytes;
        }
        if (at_exit && from >= at_exit->time) {
            after = HPA_NEW(scratch, uint64_t, profile->records.count);
            all_after = 0;
        }
        if (hpa_has(profile, rise) && (after || !profile->records.count))
            take_rise(scratch, profile, rise, firsts, after, all_after);
        else
            hpa_drop_metrics(profile, HPA_BIT(rise));
    }
    hpa_pool_free(scratch);
}

void hpa_note_exit_left_out(hpa_profile *profile, const hpa_exit_heap *at_exit)
{
    hpa_pool *pool = profile->pool;
    for (hpa_metric metric = HPA_SURVIVING_BYTES; metric <= HPA_SURVIVING_BLOCKS; metric++)
        if (hpa_has(profile, metric))
            hpa_word_column(profile, metric, hpa_metric_of(profile, metric)->title,
                            "gained in the span before the frees at the exit");
    const char *note = hpa_format(
        pool,
        "the program frees its data at the exit, so surviving-bytes is taken before that, at %s",
        hpa_time_text(pool, profile, (double)at_exit->time));
    profile->remark = profile->remark ? hpa_format(pool, "%s; %s", profile->remark, note) : note;
}
