/* The timeline of an event trace, thinned as it grows. Private to the replay. */
#pragma once

#include "model/replay.h"

static inline uint64_t hpa_live_at_peak(const hpa_replay *replay, const hpa_block_kind *kind)
{
    return kind->changed > replay->peak.event ? kind->live_at_peak : kind->live;
}

void hpa_start_timeline(hpa_replay *replay, const hpa_moment *moments, size_t moment_count);
void hpa_finish_timeline(hpa_replay *replay);
