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
    return record < replay->has_many_sizes.count && replay->has_many_sizes.items[record];
}

uint32_t hpa_allocate_in_range(hpa_replay *replay, hpa_stack_id record, uint32_t size);
void hpa_free_in_range(hpa_replay *replay, uint32_t id, uint32_t size);

/* For the end: adds the ranges to the profile's columns and sizes. */
void hpa_charge_size_ranges(const hpa_replay *replay);
