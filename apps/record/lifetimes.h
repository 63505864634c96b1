/*
 * Which processes of a run were alive at the same time. Valgrind creates a process's log when the
 * process starts, and closes its log and its profile when it ends. Linux reports those events in
 * the order in which they happened, however short the process was.
 */
#pragma once

#include "base/vec.h"

/* Places in the order of the events, from 1. Both are 0 unless both are known. */
typedef struct {
    uint64_t start, end;
} lifetime;

typedef struct lifetime_watch lifetime_watch;

/* The names of the files in `directory` start with the id of their process. In that of a
 * log, `log_suffix` follows. */
lifetime_watch *lifetime_watch_new(hpa_pool *pool, const char *directory, const char *log_suffix);

/* To be called often while the program runs, since the system's queue is limited, and once after.
 */
void read_lifetime_events(lifetime_watch *self);

lifetime lifetime_of(const lifetime_watch *self, uint32_t process);

/* At an exec, Valgrind drops all that it has recorded of the process, and opens the log again. This
 * is also true if events were lost, so that it cannot be ruled out. */
bool may_have_called_exec(const lifetime_watch *self, uint32_t process);

typedef struct {
    lifetime alive;
    uint64_t bytes;
} process_bytes;

/* The highest sum of the bytes of those that were alive together. 0 if a lifetime is unknown. */
uint64_t most_held_at_once(hpa_pool *pool, const process_bytes *holdings, size_t count);
