/*
 * Turns a stream of hpa_event (see <hpanalyze/recorded.h>) into a profile. It pairs each free with
 * its allocation, passes the completed event to the aggregators, and hands it to the listener.
 * The aggregators are the replay, for the heap (replay.h), and mapped_memory.h, for mappings.
 * Memory follows the live blocks and the distinct stacks, not the number of events.
 *
 *     hpa_trace *trace = hpa_trace_new(replay);
 *     hpa_replay_tick(replay, 0);
 *     for each event:
 *         record.labels = hpa_trace_labels(trace, &event);
 *         event.stack = hpa_intern_record(profile, record);
 *         hpa_trace_feed(trace, &event);
 *         now and then, for the timeline: hpa_replay_tick(replay, now);
 *     hpa_replay_tick(replay, end);
 *     hpa_trace_finish(trace);
 *
 * All processes share one replay, so the peak is the most that they held at one time.
 */
#pragma once

#include "model/live_blocks.h"
#include "model/mapped_memory.h"
#include "model/page_accounting.h"
#include "model/plain_calls.h"
#include "model/process_usage.h"

typedef struct hpa_trace hpa_trace;

/* The trace takes over the replay's listener. */
hpa_trace *hpa_trace_new(hpa_replay *replay);

/* The labels for the record of an event: its thread, and its process and program. */
hpa_labels_id hpa_trace_labels(hpa_trace *trace, const hpa_event *event);

typedef enum {
    HPA_EVENT_COUNTED,
    HPA_BLOCK_NOT_LIVE, /* a free of a block that its process does not own changes no figure */
    HPA_BLOCK_WAS_LIVE  /* the new block counts, and the earlier one stays unfreed */
} hpa_event_outcome;

/*
 * An allocation or a mapping needs its stack, its bytes and its address. A free needs only the
 * address, and an unmapping needs the address and the bytes of any range. Where the event has a
 * block number, that names the block instead of the address. An event without a time, or with one
 * that is earlier than the clock, happens at the clock's time. A sample gives the number of
 * `blocks` that it stands for, and the bytes of them all.
 */
hpa_event_outcome hpa_trace_feed(hpa_trace *trace, const hpa_event *event);

static inline hpa_event hpa_event_of_call(hpa_plain_call call)
{
    return (hpa_event){.kind = call.stack == HPA_NONE ? HPA_FREED : HPA_ALLOCATED,
                       .stack = call.stack,
                       .address = call.address,
                       .bytes = call.bytes,
                       .thread = call.thread,
                       .has_address = true,
                       .has_thread = true};
}

/* A faster hpa_trace_feed; see plain_calls.h. It must be called before any other event, and again
 * before one with a new stack, if need be with no calls. Only this function may free its blocks,
 * and the trace then has no usage and no walk of its blocks. Other blocks need hpa_count_in_record.
 */
void hpa_trace_feed_calls(hpa_trace *trace, const hpa_plain_call *calls, size_t count);

/* Gives a live block another key, as to set it aside while realloc runs. */
void hpa_trace_rename_block(hpa_trace *trace, uint32_t process, uint64_t key, uint64_t new_key);

/* The record of the mapping that holds an address, or HPA_NONE. */
hpa_stack_id hpa_trace_mapping_at(const hpa_trace *trace, uint32_t process, uint64_t address);

/* Takes back an unmapping, as when mremap has failed. The event is that of the mapping. */
void hpa_trace_restore_mapping(hpa_trace *trace, const hpa_event *event);

/*
 * Announces a process before its first event. The numbers are the caller's own, and start at 1. An
 * exec ends one process and starts another, without a parent. A trace of a single process may
 * leave `process` 0 in its events, and needs neither of these two calls.
 *
 * `parent` is the process that it was forked from, or 0. Inherited blocks count once, in the
 * parent, and stay live until the parent and the child have both freed them. So call this at the
 * moment of the fork.
 */
void hpa_trace_start_process(hpa_trace *trace, uint32_t process, uint32_t parent,
                             const char *program);

/* The process has exited or called exec. So it no longer has copies of its parent's blocks and
 * mappings, although its own stay live until hpa_trace_end_process. */
void hpa_trace_drop_copies(hpa_trace *trace, uint32_t process);

/* A block or mapping that a living child has inherited and still has passes to that child, as when
 * a daemon detaches. The others stop being live, and count as unfreed at the end.
 * Do not call this for the last process, or the timeline ends with an empty heap. */
void hpa_trace_end_process(hpa_trace *trace, uint32_t process);

hpa_process_usage hpa_trace_usage(const hpa_trace *trace, uint32_t process);

/* For hpa_prefetch_block. It is valid until any process starts or ends. */
const hpa_live_blocks *hpa_trace_blocks(const hpa_trace *trace, uint32_t process);

/* Hands out an HPA_SEEN_LIVE event for each live block of a process, in no particular order.
 * Returns false if the listener stopped it. */
bool hpa_trace_walk_blocks(const hpa_trace *trace, uint32_t process, hpa_listener listener);

/* The program's own mappings. They are valid until the next event. */
const hpa_mapped_ranges *hpa_trace_mappings(const hpa_trace *trace, uint32_t process);

/* Says that all mappings are recorded, so that none at all gives a figure of 0. */
void hpa_trace_watch_mappings(hpa_trace *trace);

/* Makes the trace remember whose freed blocks lay where, which a survey needs. */
void hpa_trace_note_holes(hpa_trace *trace);

/* Surveys a process at the clock's time. Without `knows_blocks`, as when they are only sampled,
 * the survey has only the program's mappings by stack. */
void hpa_trace_survey(hpa_trace *trace, uint32_t process, const hpa_residency *residency,
                      bool knows_blocks);

/* A new profile, as hpa_trace_finish would leave the trace's own now. The trace goes on. */
hpa_profile *hpa_trace_profile_so_far(hpa_pool *pool, const hpa_trace *trace);

/* Fills the profile's columns and frees the trace. The last events must have had their tick. */
void hpa_trace_finish(hpa_trace *trace);
