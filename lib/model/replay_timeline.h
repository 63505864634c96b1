/* The timeline of an event trace, thinned as it grows. Private to the replay. */
#pragma once

#include "model/replay_state.h"
#include "model/timeline.h"

void hpa_start_timeline(hpa_replay *replay, const hpa_moment *moments, size_t moment_count);

/* The replay's clock has just ticked. */
void hpa_sample_timeline(hpa_replay *replay);
void hpa_sample_rss(hpa_replay *replay, uint64_t bytes);

uint64_t hpa_time_of_peak_so_far(const hpa_replay *replay);

/* Gives the profile its snapshots. Returns the number of ticks. */
uint64_t hpa_finish_timeline(hpa_replay *replay);

/* Gives `copy` a timeline of its own like that of `original`, without the moments. */
void hpa_copy_timeline(hpa_replay *copy, const hpa_replay *original);
