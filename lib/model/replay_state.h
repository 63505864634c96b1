/* What a replay knows of the heap so far. replay.h changes it, and its timeline takes samples. */
#pragma once

#include "model/event_log.h"

/* The blocks of one size from one stack. An event touches one of these and nothing else. */
typedef struct {
    uint64_t size, live, total, temporary;
    uint64_t lifetime; /* the times of its frees less those of its allocations, modulo 2^64 */
    uint64_t changed;  /* the last event that touched it */
    uint64_t live_at_peak, total_at_peak; /* filled in by the first event after the peak */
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
    hpa_event_log *log;       /* NULL unless the events are to be kept */
    bool skips_rates;         /* the snapshots' lists of allocations then stay empty */
    bool times_each_event;    /* the clock is read at every event, and not only at the ticks */
    hpa_numbers left_at_exit; /* by kind, the unfreed blocks of processes that have ended */
    HPA_VEC(hpa_block_kind) kinds;
    hpa_index kind_index;
    uint64_t event, live_bytes, allocated_bytes, allocated_blocks, clock;
    uint32_t just_allocated; /* the last event's kind, or HPA_NONE if it was a free */
    struct {
        uint64_t event, bytes, allocated_bytes, allocated_blocks;
    } peak; /* the first moment of the highest heap so far */

    struct hpa_replay_timeline *timeline;
} hpa_replay;

/* A kind that no event has touched since the peak still is as it was then. */
static inline uint64_t hpa_live_at_peak(const hpa_replay *replay, const hpa_block_kind *kind)
{
    return kind->changed > replay->peak.event ? kind->live_at_peak : kind->live;
}

static inline uint64_t hpa_total_at_peak(const hpa_replay *replay, const hpa_block_kind *kind)
{
    return kind->changed > replay->peak.event ? kind->total_at_peak : kind->total;
}
