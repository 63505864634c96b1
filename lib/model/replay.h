/*
 * Adds up the heap's allocations and frees as they come. Memory follows the number of distinct
 * stacks and sizes, not the length of the trace. A format with addresses comes here through
 * trace.h. heaptrack's interpreted files name only each event's kind, and come here directly.
 */
#pragma once

#include "model/replay_state.h"
#include "model/timeline.h"

/* `moments` get a snapshot each, at the first tick that is not earlier. */
hpa_replay *hpa_replay_new(hpa_pool *pool, hpa_profile *profile, hpa_listener listener,
                           const hpa_moment *moments, size_t moment_count);

uint32_t hpa_append_kind(hpa_replay *replay, hpa_stack_id record, uint64_t size);
uint32_t hpa_intern_kind(hpa_replay *replay, hpa_stack_id record, uint64_t size);

void hpa_replay_announce(hpa_replay *replay, hpa_event_kind event_kind, const hpa_block_kind *kind);

/*
 * So many blocks of a kind are allocated or freed; it is one, except for a sample. The plain
 * version is `if (frees) {...} else {...}`, but which of the two comes next is as good as random,
 * and each wrong guess of the processor costs more than all of this arithmetic. So both cases run
 * the same instructions: a mask is all ones or all zeros, and `x & mask` stands for `condition ? x
 * : 0`.
 */
static inline void hpa_sum_blocks(hpa_replay *replay, uint32_t kind_id, uint64_t count, bool frees)
{
    hpa_block_kind *kind = &replay->kinds.items[kind_id];
    uint64_t freed_mask = 0 - (uint64_t)frees, freed = count & freed_mask;
    uint64_t step = count - 2 * freed,
             bytes = count * kind->size; /* the step is +count or -count */
    uint64_t freed_bytes = bytes & freed_mask, new_bytes = bytes & ~freed_mask;
    if (kind->live < freed)
        hpa_fail(replay->pool, HPA_BAD_INPUT, "a block is freed that is not live");

    /* Copying every kind at each new peak would be quadratic. Instead the first event after the
     * peak saves its own kind. That is rare, or while the heap grows it is the rule. */
    if (kind->changed <= replay->peak.event) {
        kind->live_at_peak = kind->live;
        kind->total_at_peak = kind->total;
    }
    kind->changed = ++replay->event;

    kind->live += step;
    kind->total += count - freed;
    /* Lifetimes add up to the same sum whichever free is paired with whichever allocation. */
    kind->lifetime -= step * replay->clock;
    /* A block is temporary if the event before its free allocated one of its kind. */
    kind->temporary += freed_mask & (replay->just_allocated == kind_id);
    replay->just_allocated = kind_id | (uint32_t)freed_mask; /* HPA_NONE after a free */

    replay->live_bytes = hpa_add(replay->pool, replay->live_bytes - freed_bytes, new_bytes);
    replay->allocated_bytes += new_bytes; /* an overflow shows in the total, at the end */
    replay->allocated_blocks += count - freed;
    hpa_note_peak(replay);
}

/* Adds to the running sums of a kind's record. A change of -1 is given modulo 2^64. */
void hpa_update_running_sums(hpa_replay *replay, uint32_t kind_id, uint64_t live_change,
                             uint64_t total_change);

/* The same as hpa_sum_blocks, and the log and the listener are told. */
static inline void hpa_replay_blocks(hpa_replay *replay, uint32_t kind_id, uint64_t count,
                                     bool frees)
{
    hpa_sum_blocks(replay, kind_id, count, frees);
    if (replay->log)
        hpa_log_event(replay->log, kind_id, frees);
    if (replay->running_sums.count)
        hpa_update_running_sums(replay, kind_id, frees ? 0 - count : count, frees ? 0 : count);
    if (replay->listener.callback)
        hpa_replay_announce(replay, frees ? HPA_FREED : HPA_ALLOCATED,
                            &replay->kinds.items[kind_id]);
}

static inline void hpa_replay_event(hpa_replay *replay, uint32_t kind_id, bool frees)
{
    hpa_replay_blocks(replay, kind_id, 1, frees);
}

static inline void hpa_replay_allocate(hpa_replay *replay, uint32_t kind_id)
{
    hpa_replay_event(replay, kind_id, false);
}

static inline void hpa_replay_free(hpa_replay *replay, uint32_t kind_id)
{
    hpa_replay_event(replay, kind_id, true);
}

/* For a format that pairs each free with its allocation: the next event is of this block. */
static inline void hpa_replay_name_block(hpa_replay *replay, uint64_t key)
{
    replay->profile->names_blocks = true;
    if (replay->log)
        hpa_log_mark(replay->log, HPA_LOGGED_BLOCK, key);
}

/* Blocks that were live before the first event, where a replay starts in the middle of a run. */
void hpa_replay_inherit(hpa_replay *replay, uint32_t kind_id, uint64_t blocks);

/* The block that was just allocated is only what is left of an older one, as after munmap has
 * trimmed a mapping. It stays live, but adds nothing to the totals. */
void hpa_replay_discount(hpa_replay *replay);

/* The next frees are of blocks whose process has ended. They will still count as unfreed. */
void hpa_replay_leave_at_exit(hpa_replay *replay, uint32_t kind_id, uint64_t blocks);

/* A copy that can be finished while the original goes on. `profile` is a copy of the original's,
 * with the same records. The copy keeps no events and has no listener. */
hpa_replay *hpa_replay_copy(hpa_pool *pool, const hpa_replay *replay, hpa_profile *profile);

/* One block of a dump. */
void hpa_replay_see_live(hpa_replay *replay, uint32_t kind_id);

/* The events since the last tick happened by `time`. */
void hpa_replay_tick(hpa_replay *replay, uint64_t time);

/* The resident set at the last tick. */
void hpa_replay_rss(hpa_replay *replay, uint64_t bytes);

/* A trace's last events must have had their tick. */
void hpa_replay_finish_trace(hpa_replay *replay);
void hpa_replay_finish_dump(hpa_replay *replay);
