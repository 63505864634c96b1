/* What a replay knows of the heap so far. replay.h changes it, and its timeline takes samples. */
#pragma once

#include "model/event_log.h"

/* The blocks of one size from one stack. An event touches one of these and nothing else. */
typedef struct {
    uint64_t size, live, total;
    uint64_t lifetime; /* the times of its frees less those of its allocations, modulo 2^64 */
    uint64_t changed;  /* the last event that touched it */
    uint64_t temporary;
    uint64_t live_at_peak, total_at_peak; /* filled in by the first event after the peak */
    hpa_stack_id record;
} hpa_block_kind;

/* This runs for every allocation, and two multiplications mix two words well enough. */
static inline uint64_t hpa_hash_of_kind(hpa_stack_id record, uint64_t size)
{
    const uint64_t odd = UINT64_C(0x9E3779B97F4A7C15);
    uint64_t hash = (size + ((uint64_t)record << 32)) * odd;
    return (hash ^ hash >> 32) * odd >> 32;
}

typedef struct {
    uint64_t bytes, blocks;
} hpa_allocated;

/* Blocks of one stack and of similar sizes; see replay_ranges.h. */
typedef struct {
    uint64_t changed, lifetime, temporary; /* as in a kind */
    hpa_allocated live, total;
    hpa_stack_id record;
    uint32_t bits; /* the range ends at 2 to the power of this */
    uint64_t min, max;
    hpa_allocated live_at_peak, total_at_peak;
} hpa_size_range;

/* What all the kinds and ranges of one record add up to. */
typedef struct {
    hpa_allocated live, total;
} hpa_record_sums;
typedef HPA_VEC(hpa_record_sums) hpa_sums_by_record;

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
    bool surveys_pages;       /* a trace or dump with addresses gets surveys; see survey.h */
    bool times_each_event;    /* the clock is read at every event, and not only at the ticks */
    hpa_numbers left_at_exit; /* by kind, the unfreed blocks of processes that have ended */
    HPA_VEC(hpa_block_kind) kinds;
    hpa_index kind_index;
    HPA_VEC(hpa_size_range) ranges;
    hpa_index range_index;
    hpa_ids vacant_kinds; /* those that have gone into the ranges */
    size_t kinds_kept;    /* how many did not, the last time */
    bool feeds_ranges;    /* new blocks of the stacks with many sizes go straight into ranges */
    HPA_VEC(bool) has_many_sizes; /* by record, if so */
    bool feeds_only_ranges;       /* those of all stacks do */
    hpa_numbers live_by_record; /* in bytes, with feeds_ranges; it spares snapshots the adding up */
    /* Where this is not empty, every event updates it. The timeline fills it once the kinds are so
     * many that adding them up for each snapshot would cost more. */
    hpa_sums_by_record running_sums;
    uint64_t last_ranged_size;
    uint64_t event, live_bytes, allocated_bytes, allocated_blocks, clock;
    uint32_t just_allocated; /* the last event's kind, or HPA_NONE if it was a free */
    struct {
        uint64_t event, bytes, allocated_bytes, allocated_blocks;
    } peak; /* the first moment of the highest heap so far */

    struct hpa_replay_timeline *timeline;
} hpa_replay;

/* For the end of an event. */
static inline void hpa_note_peak(hpa_replay *replay)
{
    /* New peaks come in long runs, so this branch is easy to guess. */
    if (replay->live_bytes > replay->peak.bytes) {
        replay->peak.event = replay->event;
        replay->peak.bytes = replay->live_bytes;
        replay->peak.allocated_bytes = replay->allocated_bytes;
        replay->peak.allocated_blocks = replay->allocated_blocks;
    }
}

/* A kind that no event has touched since the peak still is as it was then. */
static inline uint64_t hpa_live_at_peak(const hpa_replay *replay, const hpa_block_kind *kind)
{
    return kind->changed > replay->peak.event ? kind->live_at_peak : kind->live;
}

static inline uint64_t hpa_total_at_peak(const hpa_replay *replay, const hpa_block_kind *kind)
{
    return kind->changed > replay->peak.event ? kind->total_at_peak : kind->total;
}

static inline hpa_allocated hpa_range_live(const hpa_replay *replay, const hpa_size_range *range,
                                           bool at_peak)
{
    return at_peak && range->changed > replay->peak.event ? range->live_at_peak : range->live;
}

static inline hpa_allocated hpa_range_total(const hpa_replay *replay, const hpa_size_range *range,
                                            bool at_peak)
{
    return at_peak && range->changed > replay->peak.event ? range->total_at_peak : range->total;
}
