/*
 * Folds single allocations and frees into a profile as they come. Memory follows the number of
 * distinct stacks and sizes, not the length of the trace.
 */
#pragma once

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

static inline hpa_block_kind *hpa_replay_touch(hpa_replay *replay, uint32_t kind_id)
{
    hpa_block_kind *kind = &replay->kinds.items[kind_id];
    kind->live_at_peak = kind->changed <= replay->peak.event ? kind->live : kind->live_at_peak;

    kind->changed = ++replay->event;
    return kind;
}

static inline void hpa_replay_allocate(hpa_replay *replay, uint32_t kind_id)
{
    hpa_block_kind *kind = hpa_replay_touch(replay, kind_id);
    kind->live++;
    kind->total++;
    replay->just_allocated = kind_id;
    replay->live_bytes = hpa_add(replay->pool, replay->live_bytes, kind->size);
    if (replay->live_bytes > replay->peak.bytes) {
        replay->peak.event = replay->event;
        replay->peak.bytes = replay->live_bytes;
    }
    if (replay->listener.callback)
        hpa_replay_announce(replay, HPA_ALLOCATED, kind);
}

static inline void hpa_replay_free(hpa_replay *replay, uint32_t kind_id)
{
    hpa_block_kind *kind = hpa_replay_touch(replay, kind_id);
    if (!kind->live)
        hpa_fail(replay->pool, HPA_BAD_INPUT, "a block is freed that is not live");
    kind->live--;
    kind->temporary += replay->just_allocated == kind_id;
    replay->just_allocated = HPA_NONE;
    replay->live_bytes -= kind->size;
    if (replay->listener.callback)
        hpa_replay_announce(replay, HPA_FREED, kind);
}

/* One block of a dump. */
void hpa_replay_see_live(hpa_replay *replay, uint32_t kind_id);

/* The events since the last tick happened by `time`. */
void hpa_replay_tick(hpa_replay *replay, uint64_t time);

/* A trace's last events must have had their tick. */
void hpa_replay_finish_trace(hpa_replay *replay);
void hpa_replay_finish_dump(hpa_replay *replay);
