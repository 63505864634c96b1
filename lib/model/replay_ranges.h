/*
 * Keeps a replay's memory from following the length of a run. A stack that asks for ever new sizes,
 * as for a growing string, makes a kind for each. Once there are very many kinds, such a stack's
 * kinds without live blocks are added up by ranges of sizes, and their ids are used again. All
 * figures stay exact, except that those blocks are known only by their mean size.
 */
#pragma once

#include "model/replay_state.h"

/* It does nothing until the kinds have doubled, or if the replay keeps its events. All kinds must
 * come from hpa_intern_kind, and the caller may hold only the ids of those with live blocks. */
void hpa_pool_rare_sizes(hpa_replay *replay);

/* With `feeds_ranges`, the later blocks of such a stack get no kind at all. Their caller keeps the
 * size, and the id of the range, which has this bit. They cannot be logged or announced. */
#define HPA_RANGED (UINT32_C(1) << 31)

static inline bool hpa_goes_into_range(const hpa_replay *replay, hpa_stack_id record)
{
    return replay->feeds_only_ranges
           || (record < replay->has_many_sizes.count && replay->has_many_sizes.items[record]);
}

/* A range reaches from just above one power of two to the next. */
static inline uint32_t hpa_bits_of_range(uint64_t size)
{
    return size > 1 ? 64 - (uint32_t)__builtin_clzll(size - 1) : 0;
}

/* The range's index in the replay's list, without HPA_RANGED. */
uint32_t hpa_intern_range(hpa_replay *replay, hpa_stack_id record, uint64_t size);

static inline void hpa_widen_range(hpa_size_range *range, uint64_t size)
{
    range->min = HPA_MIN(range->min, size);
    range->max = HPA_MAX(range->max, size);
}

/* As with a kind, the first change after the peak saves what the range had then. */
static inline void hpa_start_range_change(const hpa_replay *replay, hpa_size_range *range,
                                          uint64_t event)
{
    if (range->changed <= replay->peak.event) {
        range->live_at_peak = range->live;
        range->total_at_peak = range->total;
    }
    range->changed = event;
}

static inline void hpa_allocate_in_range(hpa_replay *replay, uint32_t id, uint32_t size)
{
    hpa_size_range *range = &replay->ranges.items[id & ~HPA_RANGED];
    hpa_widen_range(range, size);
    hpa_start_range_change(replay, range, ++replay->event);
    range->live.bytes += size;
    range->live.blocks++;
    range->total.bytes = hpa_add(replay->pool, range->total.bytes, size);
    range->total.blocks++;
    range->lifetime -= replay->clock;
    replay->live_by_record.items[range->record] += size;
    replay->live_bytes = hpa_add(replay->pool, replay->live_bytes, size);
    replay->allocated_bytes += size;
    replay->allocated_blocks++;
    hpa_note_peak(replay);
    replay->last_ranged_size = size;
    replay->just_allocated = id;
}

static inline void hpa_free_in_range(hpa_replay *replay, uint32_t id, uint32_t size)
{
    hpa_size_range *range = &replay->ranges.items[id & ~HPA_RANGED];
    hpa_start_range_change(replay, range, ++replay->event);
    range->live.bytes -= size;
    range->live.blocks--;
    range->lifetime += replay->clock;
    range->temporary += replay->just_allocated == id && replay->last_ranged_size == size;
    replay->live_by_record.items[range->record] -= size;
    replay->live_bytes -= size;
    replay->just_allocated = HPA_NONE;
}

/* With `feeds_ranges`, every event of a kind must be followed by this. */
static inline void hpa_count_in_record(hpa_replay *replay, hpa_stack_id record, uint64_t bytes,
                                       bool frees)
{
    replay->live_by_record.items[record] += frees ? 0 - bytes : bytes;
}

/* For the end: adds the ranges to the profile's columns and sizes. */
void hpa_charge_size_ranges(const hpa_replay *replay);
