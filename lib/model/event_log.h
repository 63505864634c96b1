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

typedef enum {
    HPA_LOGGED_TICK,
    HPA_LOGGED_RSS,
    HPA_LOGGED_REMAINDER, /* the allocation before it is none; see hpa_replay_discount */
    HPA_LOGGED_BLOCK,     /* the key of the next event's block, where the format has one */
    HPA_LOGGED_ALLOCATION,
    HPA_LOGGED_FREE
} hpa_log_entry_type;

/* A kind is the blocks of one size from one record. Kinds are numbered as they are described,
 * which may be after their events. */
void hpa_log_kind(hpa_event_log *log, hpa_stack_id record, uint64_t size);
void hpa_log_event(hpa_event_log *log, uint32_t kind, bool frees);
void hpa_log_tick(hpa_event_log *log, uint64_t time);

/* Any entry but an event. */
void hpa_log_mark(hpa_event_log *log, hpa_log_entry_type type, uint64_t value);

typedef struct {
    hpa_log_entry_type type;
    uint64_t value; /* of an event, its kind */
} hpa_log_entry;

static inline bool hpa_is_logged_event(hpa_log_entry entry)
{
    return entry.type >= HPA_LOGGED_ALLOCATION;
}

typedef struct hpa_log_cursor hpa_log_cursor;

hpa_log_cursor *hpa_log_cursor_new(hpa_pool *pool, const hpa_event_log *log);
bool hpa_next_log_entry(hpa_log_cursor *self, hpa_log_entry *entry);

typedef struct {
    uint64_t size;
    hpa_stack_id record;
} hpa_logged_kind;

typedef struct {
    const hpa_logged_kind *items;
    size_t count;
} hpa_logged_kinds;

hpa_logged_kinds hpa_log_kinds(const hpa_event_log *log);
bool hpa_log_names_blocks(const hpa_event_log *log);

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
