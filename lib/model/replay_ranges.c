#include "model/replay_ranges.h"

enum { FEWEST_KINDS_TO_POOL = 1 << 18, MOST_SIZES_OF_A_STACK = 256 };

/* A range reaches from just above one power of two to the next. */
static hpa_size_range *range_for(hpa_replay *replay, const hpa_block_kind *kind)
{
    uint32_t bits = kind->size > 1 ? 64 - (uint32_t)__builtin_clzll(kind->size - 1) : 0;
    uint32_t fresh = (uint32_t)replay->ranges.count;
    uint32_t id =
        hpa_map_put(replay->pool, &replay->range_index, hpa_pair(kind->record, bits), fresh);
    if (id == fresh)
        HPA_PUSH(replay->pool, replay->ranges,
                 (hpa_size_range){.record = kind->record, .min = kind->size, .max = kind->size});
    return &replay->ranges.items[id];
}

static void add_to_range(hpa_replay *replay, const hpa_block_kind *kind)
{
    hpa_size_range *range = range_for(replay, kind);
    uint64_t at_peak = hpa_total_at_peak(replay, kind);
    range->at_peak = hpa_range_at_peak(replay, range);
    range->at_peak.blocks += at_peak;
    range->at_peak.bytes += at_peak * kind->size;
    range->changed = replay->event;
    range->total.blocks += kind->total;
    range->total.bytes = hpa_add(replay->pool, range->total.bytes,
                                 hpa_multiply(replay->pool, kind->total, kind->size));
    range->temporary += kind->temporary;
    range->lifetime += kind->lifetime;
    range->min = HPA_MIN(range->min, kind->size);
    range->max = HPA_MAX(range->max, kind->size);
}

static bool has_blocks_to_show(const hpa_replay *replay, uint32_t id)
{
    const hpa_block_kind *kind = &replay->kinds.items[id];
    return kind->live || hpa_live_at_peak(replay, kind)
           || (id < replay->left_at_exit.count && replay->left_at_exit.items[id]);
}

void hpa_pool_rare_sizes(hpa_replay *replay)
{
    if (replay->log
        || replay->kind_index.count < HPA_MAX(2 * replay->kinds_kept, (size_t)FEWEST_KINDS_TO_POOL))
        return;
    hpa_pool *scratch = hpa_pool_new(replay->pool);
    uint32_t *sizes = HPA_NEW(scratch, uint32_t, replay->profile->records.count);
    HPA_EACH (kind, replay->kinds)
        sizes[kind->record] += kind->total > 0;
    hpa_release(replay->kind_index.slots);
    replay->kind_index = (hpa_index){0};
    replay->vacant_kinds.count = 0;
    for (uint32_t id = 0; id < replay->kinds.count; id++) {
        hpa_block_kind *kind = &replay->kinds.items[id];
        if (kind->total
            && (sizes[kind->record] <= MOST_SIZES_OF_A_STACK || has_blocks_to_show(replay, id))) {
            hpa_index_add(replay->pool, &replay->kind_index,
                          hpa_hash_of_kind(kind->record, kind->size), id);
            continue;
        }
        if (kind->total)
            add_to_range(replay, kind);
        *kind = (hpa_block_kind){.record = kind->record};
        HPA_PUSH(replay->pool, replay->vacant_kinds, id);
    }
    replay->kinds_kept = replay->kind_index.count;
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
            hpa_charge(profile, range->record, HPA_LIFETIME, range->lifetime);
        hpa_usage usage = {.total_bytes = range->total.bytes, .total_blocks = range->total.blocks};
        HPA_PUSH(profile->pool, profile->sizes,
                 (hpa_size_row){range->min, range->max, usage, range->record});
        profile->known_facts &= ~HPA_BIT(HPA_FACT_EXACT_SIZES);
        profile->facts[HPA_FACT_EXACT_SIZES] = 0;
    }
}
