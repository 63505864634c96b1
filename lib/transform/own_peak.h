/*
 * The most that a group of records held at any one time, which need not be at the whole heap's
 * peak. It is exact where a trace's events were kept. A profiler's own snapshots are taken as the
 * whole run. Anything else only bounds it.
 */
#pragma once

#include "model/timeline.h"
#include "transform/part.h"

typedef struct {
    uint64_t lower, upper; /* `upper` is UINT64_MAX if nothing bounds it */
    hpa_gap gap;           /* why the two may differ */
    uint64_t blocks;       /* live at `lower`, if `has_blocks` */
    bool has_blocks;

    /* What shows `lower`. */
    enum {
        HPA_SEEN_IN_COLUMN,
        HPA_SEEN_IN_RECORD,
        HPA_SEEN_IN_SNAPSHOT,
        HPA_SEEN_IN_EVENTS,
        HPA_SEEN_IN_PROCESS
    } seen_in;
    uint64_t index;  /* of that column, record, snapshot, event or process */
    uint64_t unseen; /* how much of a remembered peak is not shown there */
} hpa_own_peak;

/* Whether the snapshots were picked from single events, and so are not all that was recorded. */
static inline bool hpa_is_event_trace(const hpa_profile *profile)
{
    return profile->snapshots.count && hpa_is_trace(profile);
}

static inline bool hpa_is_at_heaps_peak(const hpa_own_peak *peak)
{
    return peak->seen_in == HPA_SEEN_IN_COLUMN && peak->index == HPA_PEAK_BYTES;
}

/* One for each group, in a profile that has peak-bytes. A record in no group has HPA_NONE. */
hpa_own_peak *hpa_own_peaks(hpa_pool *pool, const hpa_profile *profile,
                            const uint32_t *group_of_record, size_t group_count);

/* The same for the records of a part that have at least this membership. */
hpa_own_peak hpa_part_peak(hpa_pool *pool, const hpa_part *part, hpa_membership least);

/* As much of the heap as is known at a peak's `lower`. Its number is HPA_NONE unless it is one of
 * the profile's snapshots, and its time means nothing unless the profile has some. */
const hpa_snapshot *hpa_heap_at(hpa_pool *pool, const hpa_profile *profile,
                                const hpa_own_peak *peak);
