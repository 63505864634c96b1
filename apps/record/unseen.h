/*
 * Measures the memory that a recorder cannot see: the private, resident memory of each process that
 * is neither in the recorded heap nor the profiler's own. It looks from outside, through /proc,
 * every few milliseconds, so it can miss memory that is held for less time than that.
 */
#pragma once

#include "record/collector.h"
#include "record/executable.h"

#include <time.h>

typedef struct memory_watch memory_watch;

/* It watches all descendants of this process. */
memory_watch *memory_watch_new(hpa_pool *pool, bool is_under_valgrind);

/* Takes one sample of each. Returns how long to wait before the next call. */
struct timespec sample_memory(memory_watch *self);

/* For a child that has ended and has not been collected yet. */
void note_ended_process(memory_watch *self, uint32_t process);

/* Sets the `unseen_` fields and HPA_SHOWS_ALLOCATOR in the profile of a process that has ended. The
 * profile's command must still be as the profiler wrote it. */
void describe_unseen_memory(memory_watch *self, uint32_t process, hpa_profile *profile);

/* The same for our own recorder, whose profile may have many processes. It keeps the largest amount
 * of any. */
void add_unseen_memory(memory_watch *self, const collected_process *process, hpa_profile *profile);

/* Each file is read only once. */
const executable *inspected_executable(memory_watch *self, const char *path);

/* The same for the processes that never reported to our recorder. The C library can start one
 * without passing our hooks, as wordexp does, and the program may have cleared its environment. */
void add_unrecorded_memory(memory_watch *self, const collected_processes *recorded,
                           hpa_profile *profile);
