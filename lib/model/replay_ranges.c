#include "model/replay_ranges.h"

enum { FEWEST_KINDS_TO_POOL = 1 << 18, MOST_SIZES_OF_A_STACK = 256 };

uint32_t hpa_intern_range(hpa_replay *replay, hpa_stack_id record, uint64_t size)
{
    uint32_t bits = hpa_bits_of_range(size), id;
    uint64_t hash = hpa_hash_of_kind(record, bits);
    hpa_probe probe = hpa_index_probe(&replay->range_index, hash);
    while ((id = hpa_probe_next(&probe)) != HPA_NONE)
        if (replay->ranges.items[id].record == record && replay->ranges.items[id].bits == bits)
            return id;
    id = (uint32_t)replay->ranges.count;
    hpa_check_count(replay->profile, id + 1);
    HPA_PUSH(replay->pool, replay->ranges,
             (hpa_size_range){.record = record, .bits = bits, .min = size, .max = size});
    hpa_index_add(replay->pool, &replay->range_index, hash, id);
    return id;
}

static void add_to_range(hpa_replay *replay, const hpa_block_kind *kind)
{
    uint32_t id = hpa_intern_range(replay, kind->record, kind->size);
    hpa_size_range *range = &replay->ranges.items[id];
    hpa_widen_range(range, kind->size);
    uint64_t at_peak = hpa_total_at_peak(replay, kind);
    hpa_start_range_change(replay, range, replay->event);
    range->total_at_peak.blocks += at_peak;
    range->total_at_peak.bytes += at_peak * kind->size;
    range->total.blocks += kind->total;
    range->total.bytes = hpa_add(replay->pool, range->total.bytes,
                                 hpa_multiply(replay->pool, kind->total, kind->size));
    range->temporary += kind->temporary;
    range->lifetime += kind->lifetime;
}

static bool has_blocks_to_show(const hpa_replay *replay, uint32_t id)
{
    const hpa_block_kind *kind = &replay->kinds.items[id];
    return kind->live || hpa_live_at_peak(replay, kind)
           || (id < replay->left_at_exit.count && replay->left_at_exit.items[id]);
}

void hpa_pool_rare_sizes(hpa_replay *replay)
{
    /* Where ranges take live blocks too, starting early saves most of the work on kinds. */
    size_t fewest_kinds = replay->feeds_ranges ? FEWEST_KINDS_TO_POOL / 4 : FEWEST_KINDS_TO_POOL;
    if (replay->log || replay->feeds_only_ranges
        || replay->kind_index.count < HPA_MAX(2 * replay->kinds_kept, fewest_kinds))
        return;
    hpa_pool *scratch = hpa_pool_new(replay->pool);
    uint32_t *sizes = HPA_NEW(scratch, uint32_t, replay->profile->records.count);
    HPA_EACH (kind, replay->kinds)
        sizes[kind->record] += kind->total > 0;
    /* With very many stacks, each may keep fewer sizes. */
    size_t most_sizes = HPA_MIN(FEWEST_KINDS_TO_POOL / 2 / replay->profile->records.count + 1,
                                (size_t)MOST_SIZES_OF_A_STACK);
    for (size_t record = 0; replay->feeds_ranges && record < replay->profile->records.count;
         record++) {
        if (record == replay->has_many_sizes.count)
            HPA_PUSH(replay->pool, replay->has_many_sizes, false);
        replay->has_many_sizes.items[record] |= sizes[record] > most_sizes;
    }
    hpa_release(replay->kind_index.slots);
    replay->kind_index = (hpa_index){0};
    replay->vacant_kinds.count = 0;
    for (uint32_t id = 0; id < replay->kinds.count; id++) {
        hpa_block_kind *kind = &replay->kinds.items[id];
        if ((kind->total && sizes[kind->record] <= most_sizes) || has_blocks_to_show(replay, id)) {
            hpa_index_add(replay->pool, &replay->kind_index,
                          hpa_hash_of_kind(kind->record, kind->size), id);
            continue;
        }
        if (kind->total || kind->lifetime)
            add_to_range(replay, kind);
        *kind = (hpa_block_kind){.record = kind->record};
        HPA_PUSH(replay->pool, replay->vacant_kinds, id);
    }
    replay->kinds_kept = replay->kind_index.count;
    /* If most kinds remain, it is the stacks that are many, and kinds would take ever more room. */
    replay->feeds_only_ranges = replay->feeds_ranges && replay->kinds_kept > fewest_kinds / 2;
    hpa_pool_free(scratch);
}

void hpa_charge_size_ranges(const hpa_replay *replay)
{
    hpa_profile *profile = replay->profile;
    HPA_EACH (range, replay->ranges) {
        hpa_charge(profile, range->record, HPA_TOTAL_BYTES, range->total.bytes);
        hpa_charge(profile, range->record, HPA_TOTAL_BLOCKS, range->total.blocks);
        hpa_charge(profile, range->record, HPA_TEMPORARY_BLOCKS, range->temporary);
        if (hpa_has(profile, HPA_LIFETIME))
            hpa_charge(profile, range->record, HPA_LIFETIME,
                       range->lifetime + range->live.blocks * replay->clock);
        hpa_allocated at_peak = hpa_range_live(replay, range, true);
        hpa_charge(profile, range->record, HPA_PEAK_BYTES, at_peak.bytes);
        hpa_charge(profile, range->record, HPA_PEAK_BLOCKS, at_peak.blocks);
        hpa_charge(profile, range->record, HPA_END_BYTES, range->live.bytes);
        hpa_charge(profile, range->record, HPA_END_BLOCKS, range->live.blocks);
        hpa_usage usage = {range->total.bytes, range->total.blocks, range->live.bytes,
                           range->live.blocks};
        HPA_PUSH(profile->pool, profile->sizes,
                 (hpa_size_row){range->min, range->max, usage, range->record});
        profile->known_facts &= ~HPA_BIT(HPA_FACT_EXACT_SIZES);
        profile->facts[HPA_FACT_EXACT_SIZES] = 0;
    }
}
