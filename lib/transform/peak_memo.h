/*
 * Own peaks that were worked out from a trace's events, kept as a mark for when the events are
 * gone. A group is known again by its records and what they allocated, so a memo is of no use, and
 * does no harm, once the profile is filtered or merged.
 */
#pragma once

#include "model/event_log.h"

/* Adds those of the groups that hold anything. The profile has an event log. */
void hpa_memorise_peaks(hpa_profile *profile, const uint32_t *group_of_record, size_t group_count);

/* For each group its bytes and blocks, which are 0 if it is not remembered. NULL if none is. */
hpa_high_point *hpa_recall_peaks(hpa_pool *pool, const hpa_profile *profile,
                                 const uint32_t *group_of_record, size_t group_count);
