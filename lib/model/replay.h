/*
 * Folds single allocations and frees into a profile as they come. Memory follows the number of
 * distinct stacks and sizes, not the length of the trace.
 */
#pragma once

#include "model/event_log.h"
#include "model/timeline.h"

/* The blocks of one size from one stack. An event touches one of these and nothing else. */
typedef struct {
    uint64_t size, live, total, temporary;
    uint64_t changed;      /* the last event that touched it */
    uint64_t live_at_peak; /* filled in only once an event after the peak changes `live` */
    hpa_stack_id record;
} hpa_block_kind;

typedef struct {
    hpa_event_callback *callback;
    void *context;
} hpa_listener;

typedef struct {
    hpa_pool *pool;
    hpa_profile *profile;
    hpa_listener listener;
    hpa_event_log *log; /* NULL unless the events are to be kept */
    HPA_VEC(hpa_block_kind) kinds;
    hpa_index kind_index;
    uint64_t event, live_bytes, clock;
    uint32_t just_allocated;
    struct {
        uint64_t event, bytes;
    } peak; /* the first moment of the highest heap so far */

    struct hpa_replay_timeline *timeline;
} hpa_replay;

/* `moments` get a snapshot each, at the first tick that is not earlier. */
hpa_replay *hpa_replay_new(hpa_pool *pool, hpa_profile *profile, hpa_listener listener,
                           const hpa_moment *moments, size_t moment_count);

uint32_t hpa_append_kind(hpa_replay *replay, hpa_stack_id record, uint64_t size);
uint32_t hpa_intern_kind(hpa_replay *replay, hpa_stack_id record, uint64_t size);

void hpa_replay_announce(hpa_replay *replay, hpa_event_kind event_kind, const hpa_block_kind *kind);

/* One block is allocated or freed. Which of the two is as good as random, so this does not branch
 * on it. */
static inline void hpa_replay_event(hpa_replay *replay, uint32_t kind_id, bool frees)
{
    hpa_block_kind *kind = &replay->kinds.items[kind_id];
    uint64_t freed = frees, freed_mask = 0 - freed, size = kind->size;
    if (kind->live < freed)
        hpa_fail(replay->pool, HPA_BAD_INPUT, "a block is freed that is not live");
    uint64_t is_from_peak = 0 - (uint64_t)(kind->changed <= replay->peak.event);
    kind->live_at_peak ^= (kind->live_at_peak ^ kind->live) & is_from_peak;
    kind->changed = ++replay->event;
    kind->live += 1 - 2 * freed;
    kind->total += 1 - freed;
    kind->temporary += freed & (replay->just_allocated == kind_id);
    replay->just_allocated = kind_id | (uint32_t)freed_mask; /* HPA_NONE after a free */
    replay->live_bytes =
        hpa_add(replay->pool, replay->live_bytes - (size & freed_mask), size & ~freed_mask);
    if (replay->live_bytes > replay->peak.bytes) {
        replay->peak.event = replay->event;
        replay->peak.bytes = replay->live_bytes;
    }
    if (replay->log)
        hpa_log_event(replay->log, kind_id, frees);
    if (replay->listener.callback)
        hpa_replay_announce(replay, frees ? HPA_FREED : HPA_ALLOCATED, kind);
}

static inline void hpa_replay_allocate(hpa_replay *replay, uint32_t kind_id)
{
    hpa_replay_event(replay, kind_id, false);
}

static inline void hpa_replay_free(hpa_replay *replay, uint32_t kind_id)
{
    hpa_replay_event(replay, kind_id, true);
}

/* One block of a dump. */
void hpa_replay_see_live(hpa_replay *replay, uint32_t kind_id);

/* The events since the last tick happened by `time`. */
void hpa_replay_tick(hpa_replay *replay, uint64_t time);

/* A trace's last events must have had their tick. */
void hpa_replay_finish_trace(hpa_replay *replay);
void hpa_replay_finish_dump(hpa_replay *replay);
