/*
 * The order of a trace's allocations and frees, kept so that any set of stacks can be followed
 * afterwards. Which stacks make a selection is known only once the whole file has been read, its
 * symbols resolved and its wrappers folded; a pipe cannot be read again. The log takes 4 bytes an
 * event, in an unnamed temporary file once it outgrows a small buffer.
 */
#pragma once

#include "model/profile.h"

typedef struct hpa_event_log hpa_event_log;

hpa_event_log *hpa_event_log_new(hpa_pool *pool);

/* A kind is the blocks of one size from one record. Kinds are numbered as they are described,
 * which may be after their events. */
void hpa_log_kind(hpa_event_log *log, hpa_stack_id record, uint64_t size);
void hpa_log_event(hpa_event_log *log, uint32_t kind, bool frees);
void hpa_log_tick(hpa_event_log *log, uint64_t time);

/* The first moment at which a group of records held most. */
typedef struct {
    uint64_t bytes, blocks;
    uint64_t events; /* how many had happened by then */
} hpa_high_point;

/* One for each group. A record whose group is HPA_NONE is in none. */
hpa_high_point *hpa_high_points(hpa_pool *pool, const hpa_event_log *log,
                                const uint32_t *group_of_record, size_t group_count);

/* The whole heap after so many events, as a detailed snapshot with the time of the next tick. */
hpa_snapshot hpa_heap_after(hpa_pool *pool, const hpa_event_log *log, size_t record_count,
                            uint64_t events);
