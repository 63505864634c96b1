/* Spans and moments of a trace whose events were kept. */
#pragma once

#include "model/timeline.h"

/* A place between two entries of an event log. */
typedef struct {
    uint64_t entries, events; /* before it */
    uint64_t time;
} hpa_log_place;

/* The run's start is before all events, and its end after all. The peak follows the event that set
 * it. Any other time is the first tick that is not earlier. */
hpa_log_place hpa_log_place_of(hpa_pool *pool, const hpa_profile *profile, hpa_moment moment);

/* Replaces the profile's figures, sizes, snapshots and log by those of the events between two
 * places. Returns whether it could pair frees with allocations; if not, its surviving-bytes and
 * surviving-blocks hold what was live at `from`, to be turned into the net rise. If so,
 * they leave out the frees at the exit. */
bool hpa_replay_span(hpa_pool *pool, hpa_profile *profile, hpa_log_place from, hpa_log_place to);
