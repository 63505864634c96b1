/*
 * Collects what our own recorder sends from all processes of a run. Its memory follows their live
 * blocks and their distinct stacks. It can hand out a whole profile between any two rounds.
 */
#pragma once

#include "record/ledger.h"
#include "record/lineage.h"

typedef struct collector collector;

typedef struct {
    hpa_read_options reading; /* its limits, its moments, and whether to keep the events */
    uint64_t sample_period;   /* 0 records every block */
    bool separates_processes; /* each process also gets a profile of its own */
} collecting;

collector *collector_new(hpa_pool *pool, rings *source, const collecting *settings);

/* One round: takes in the events that have come. `now` is in milliseconds from the start of the
 * run. With `is_last`, all processes have ended. */
void collect(collector *self, uint64_t now, bool is_last);

/* Ends the recording after the latest round, although the processes run on. */
void stop_collecting(collector *self);

/* What `run` itself learns of the processes goes here too. */
lineage *lineage_of(collector *self);

typedef struct {
    uint32_t pid, parent_pid; /* 0 if no image of it reported */
    const char *name, *executable;
    /* The most that any one of its images held, with what it inherited. */
    hpa_process_usage usage;
    uint64_t page_faults; /* if its parent has told them; those of its own children count too */
    uint64_t peak_rss;    /* the kernel's high-water mark at the last survey of its last image */
    bool is_foreign;      /* its pid is one of another namespace */
    ledger *own_ledger;   /* with `separates_processes` */
} collected_process;
typedef HPA_VEC(collected_process) collected_processes;

const collected_processes *processes_of(collector *self);

/* The profile of one process, or of the whole run for NULL; see profile_of_ledger. It is final
 * after the last round, or after stop_collecting. Its coverage says what the recorder missed. */
hpa_profile *collected_profile(hpa_pool *pool, collector *self, const collected_process *process);
