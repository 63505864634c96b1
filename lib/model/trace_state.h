/* What the files of a trace share: trace.c, and those for what forked children inherit. */
#pragma once

#include "model/holes.h"
#include "model/live_blocks.h"
#include "model/mapped_memory.h"
#include "model/plain_calls.h"
#include "model/process_peaks.h"
#include "model/process_usage.h"
#include "model/replay.h"
#include "model/survey_log.h"
#include "model/thread_cache.h"

typedef struct hpa_trace hpa_trace;

/* The blocks of a process, up to a serial number, as a child of fork has copies of them. */
typedef struct {
    uint32_t process; /* 0 for none */
    uint64_t last_serial;
} fork_point;

/* A block that its owner has freed, while a child still has its copy. */
typedef struct {
    hpa_live_block block; /* its serial is 0 once this child has given it up */
    uint32_t owner;
    uint64_t last_start; /* a child that started later has no copy */
} surviving_copy;

typedef struct {
    uint64_t start; /* counts the starts of processes */
    bool has_exited;
    fork_point forked;    /* from its own parent */
    fork_point ancestor;  /* from its nearest living ancestor */
    uint64_t last_shared; /* none of its own blocks with a later serial has a copy in a child */
    hpa_map freed;        /* the keys of the inherited blocks that it has freed */
    HPA_VEC(surviving_copy) copies;
    hpa_map copy_by_key;
} inheritance;

typedef struct {
    hpa_pool *pool; /* ends with the process */
    uint32_t number;
    const char *program;
    hpa_live_blocks blocks;
    inheritance inherits;
    hpa_map labels_by_thread;
    hpa_mapped_ranges ranges;
    hpa_holes holes;
    /* Events do not say which thread frees a block, or when a thread ends and its cache is emptied.
     * So only the cache of the first thread is followed, by the blocks that it allocated. */
    hpa_thread_cache *cache;
    hpa_labels_id first_thread;
    uint64_t live_bytes, live_blocks, mapped_bytes;
    hpa_process_usage usage;
} process_state;

struct hpa_trace {
    hpa_pool *pool;
    hpa_replay *replay;
    hpa_listener listener;
    HPA_VEC(process_state) processes; /* those that are alive */
    hpa_map process_by_number;
    size_t latest_process; /* probably the index of that of the next event */
    hpa_mapped_memory *mapped;
    uint32_t shared_ranges;   /* how many ranges forks have numbered */
    hpa_mapped_ranges unheld; /* scratch space for inherited_mappings.c */
    hpa_plain_calls *plain_calls;
    uint64_t starts;                 /* of processes besides 0 */
    hpa_peak_tracker *process_peaks; /* once a second one has started */
    uint64_t serial;                 /* of the latest block */
    double ticks_per_unit;
    bool notes_holes;
    hpa_survey_log surveys;
    uint64_t next_survey; /* the event at which a trace without residency surveys itself */
};

/* Tells the replay of a block's allocation or free. The log needs each block of a sample. */
static inline void replay_block(const hpa_trace *trace, const hpa_live_block *block, bool frees)
{
    hpa_replay *replay = trace->replay;
    if (trace->process_peaks) {
        const hpa_block_kind *kind = &replay->kinds.items[block->kind];
        hpa_track_bytes(trace->process_peaks, kind->record, kind->size * block->count, frees);
    }
    if (!replay->log) {
        replay->profile->names_blocks = true;
        hpa_replay_blocks(replay, block->kind, block->count, frees);
        return;
    }
    for (uint32_t i = 0; i < block->count; i++) {
        hpa_replay_name_block(replay, block->serial + i);
        hpa_replay_event(replay, block->kind, frees);
    }
}

static inline uint64_t bytes_of(const hpa_trace *trace, const hpa_live_block *block)
{
    return trace->replay->kinds.items[block->kind].size * block->count;
}

static inline void add_to_usage(const hpa_trace *trace, process_state *process,
                                const hpa_live_block *block)
{
    process->live_bytes += bytes_of(trace, block);
    process->live_blocks += block->count;
    process->usage.most_bytes = HPA_MAX(process->usage.most_bytes, process->live_bytes);
    process->usage.most_blocks = HPA_MAX(process->usage.most_blocks, process->live_blocks);
}

static inline process_state *find_process(const hpa_trace *trace, uint32_t number)
{
    /* Process 0 is the first and never ends, so a trace of one process needs no lookup. */
    uint32_t index = number ? hpa_map_get(&trace->process_by_number, number) : 0;
    return index == HPA_NONE ? NULL : &trace->processes.items[index];
}
