#include "model/trace.h"

#include "model/copy.h"
#include "model/inheritance.h"
#include "model/inherited_mappings.h"
#include "model/labels.h"
#include "model/replay_ranges.h"

#include <math.h>

/* ---- Processes ---- */

static process_state *living_process(const hpa_trace *trace, uint32_t number)
{
    process_state *process = find_process(trace, number);
    if (!process)
        hpa_fail(trace->pool, HPA_BAD_INPUT, "process %" PRIu32 " has not started, or has ended",
                 number);
    return process;
}

hpa_trace *hpa_trace_new(hpa_replay *replay)
{
    hpa_pool *pool = hpa_pool_new(replay->pool);
    hpa_trace *trace = HPA_NEW(pool, hpa_trace, 1);
    uint64_t ticks_per_unit = replay->profile->facts[HPA_FACT_TICKS_PER_UNIT];
    *trace = (hpa_trace){.pool = pool,
                         .replay = replay,
                         .listener = replay->listener,
                         .mapped = hpa_mapped_memory_new(pool),
                         .notes_holes = replay->surveys_pages,
                         .ticks_per_unit = (double)HPA_MAX(ticks_per_unit, 1)};
    replay->listener = (hpa_listener){0};
    HPA_PUSH(pool, trace->processes, (process_state){.pool = pool});
    return trace;
}

void hpa_trace_start_process(hpa_trace *trace, uint32_t process, uint32_t parent,
                             const char *program)
{
    if (find_process(trace, process))
        hpa_fail(trace->pool, HPA_BAD_INPUT, "process %" PRIu32 " starts twice", process);
    hpa_check_count(trace->replay->profile, trace->processes.count);
    if (trace->starts && !trace->process_peaks)
        trace->process_peaks = hpa_peak_tracker_new(trace->pool, trace->replay);
    hpa_pool *pool = hpa_pool_new(trace->pool);
    hpa_map_put(trace->pool, &trace->process_by_number, process, (uint32_t)trace->processes.count);
    HPA_PUSH(trace->pool, trace->processes,
             (process_state){
                 .pool = pool, .number = process, .program = hpa_copy(pool, hpa_text_of(program))});
    hpa_start_inheriting(trace, &HPA_LAST(trace->processes), parent);
}

void hpa_trace_drop_copies(hpa_trace *trace, uint32_t process)
{
    process_state *leaving = living_process(trace, process);
    hpa_drop_copies(trace, leaving);
    hpa_drop_copied_mappings(trace, leaving);
}

void hpa_trace_end_process(hpa_trace *trace, uint32_t process)
{
    if (!process)
        hpa_fail(trace->pool, HPA_BAD_INPUT, "process 0 ends only with the trace");
    process_state *ending = living_process(trace, process);
    hpa_hand_down_blocks(trace, ending);
    hpa_hand_down_mappings(trace, ending);
    hpa_pool_free(ending->pool);

    /* The last process of the list moves into the gap. */
    uint32_t index = hpa_map_remove(&trace->process_by_number, process);
    *ending = trace->processes.items[--trace->processes.count];
    if (index < trace->processes.count) {
        hpa_map_remove(&trace->process_by_number, ending->number);
        hpa_map_put(trace->pool, &trace->process_by_number, ending->number, index);
    }
}

const hpa_live_blocks *hpa_trace_blocks(const hpa_trace *trace, uint32_t process)
{
    return &living_process(trace, process)->blocks;
}

hpa_process_usage hpa_trace_usage(const hpa_trace *trace, uint32_t process)
{
    return living_process(trace, process)->usage;
}

hpa_labels_id hpa_trace_labels(hpa_trace *trace, const hpa_event *event)
{
    process_state *process = living_process(trace, event->process);
    hpa_labels_id id =
        event->has_thread ? hpa_map_get(&process->labels_by_thread, event->thread) : HPA_NONE;
    if (id != HPA_NONE)
        return id;
    if (!event->has_thread && !event->process)
        return 0;
    hpa_pool *scratch = hpa_pool_new(trace->pool);
    hpa_label labels[] = {{HPA_LABEL_THREAD, event->has_thread
                                                 ? hpa_format(scratch, "%" PRIu64, event->thread)
                                                 : NULL},
                          {HPA_LABEL_PROCESS,
                           event->process ? hpa_format(scratch, "%" PRIu32, event->process) : NULL},
                          {HPA_LABEL_PROGRAM, process->program}};
    id = hpa_intern_labels(trace->replay->profile, labels, HPA_COUNT(labels));
    hpa_pool_free(scratch);
    if (event->has_thread)
        hpa_map_put(process->pool, &process->labels_by_thread, event->thread, id);
    return id;
}

/* ---- Events ---- */

static void hand_out(const hpa_trace *trace, hpa_event event)
{
    event.time = (double)trace->replay->clock / trace->ticks_per_unit;
    event.has_time = event.has_bytes = true;
    if (!trace->listener.callback(trace->replay->profile, &event, trace->listener.context))
        hpa_fail(trace->pool, HPA_STOPPED, "stopped by the event callback");
}

/* Adds what is known of a block to an event about it. */
static hpa_event about_block(const hpa_trace *trace, hpa_event event, const hpa_live_blocks *blocks,
                             const hpa_live_block *block)
{
    const hpa_block_kind *kind = &trace->replay->kinds.items[block->kind];
    event.stack = kind->record;
    event.bytes = bytes_of(trace, block);
    event.blocks = block->count;
    event.address = hpa_detail_of(blocks, block).address;
    event.has_bytes = event.has_blocks = true;
    event.has_address = hpa_detail_of(blocks, block).has_address;
    return event;
}

static uint64_t key_of(const hpa_event *event)
{
    return event->has_block_number ? event->block_number : event->address;
}

static bool is_of_first_thread(const hpa_trace *trace, process_state *process, hpa_stack_id record)
{
    hpa_labels_id thread = trace->replay->profile->records.items[record].labels;
    if (!process->cache) {
        process->cache = HPA_NEW(process->pool, hpa_thread_cache, 1);
        process->first_thread = thread;
    }
    return thread == process->first_thread;
}

static hpa_event_outcome allocate(hpa_trace *trace, process_state *process, const hpa_event *event)
{
    hpa_replay *replay = trace->replay;
    uint32_t count = event->blocks > 1 ? (uint32_t)event->blocks : 1;
    uint32_t kind =
        hpa_intern_kind(replay, event->stack, count > 1 ? event->bytes / count : event->bytes);
    hpa_live_blocks *blocks = &process->blocks;
    hpa_check_count(replay->profile, blocks->count + 1);
    if (!blocks->slots)
        blocks->keeps_details = trace->listener.callback || event->has_block_number;
    hpa_live_block *block = hpa_block_slot(process->pool, blocks, key_of(event));
    bool is_new = !block->serial;
    *block = (hpa_live_block){key_of(event), trace->serial + 1, kind, count};
    if (blocks->details)
        blocks->details[block - blocks->slots] =
            (hpa_block_detail){replay->clock, event->address, event->has_address};
    trace->serial += count;
    if (trace->notes_holes && is_of_first_thread(trace, process, event->stack))
        hpa_cache_allocated(process->cache, event->bytes);
    add_to_usage(trace, process, block);
    replay_block(trace, block, false);
    if (trace->listener.callback)
        hand_out(trace, about_block(trace, *event, blocks, block));
    return is_new ? HPA_EVENT_COUNTED : HPA_BLOCK_WAS_LIVE;
}

/* A small block that is freed at once leaves no hole, since the next of its size takes its place.
 * Most frees are of that kind. */
static void note_hole(const hpa_trace *trace, process_state *process, const hpa_live_block *block)
{
    enum { SHORT_LIFE_IN_BLOCKS = 16, SMALL_BYTES = 4096 };
    const hpa_block_kind *kind = &trace->replay->kinds.items[block->kind];
    if (trace->serial - block->serial < SHORT_LIFE_IN_BLOCKS && kind->size < SMALL_BYTES)
        return;
    /* While realloc runs, a block's key is not its address. */
    hpa_block_detail detail = hpa_detail_of(&process->blocks, block);
    if (detail.has_address && detail.address < HPA_ADDRESS_LIMIT)
        hpa_note_hole(process->pool, &process->holes, detail.address, kind->size, kind->record);
}

static hpa_event_outcome release(hpa_trace *trace, process_state *process, const hpa_event *event)
{
    hpa_live_blocks *blocks = &process->blocks;
    hpa_live_block *block = hpa_find_block(blocks, key_of(event));
    if (!block) {
        hpa_free_inherited(trace, process, key_of(event));
        return HPA_BLOCK_NOT_LIVE;
    }
    process->live_bytes -= bytes_of(trace, block);
    process->live_blocks -= block->count;
    if (block->serial > process->inherits.last_shared || !hpa_leave_to_child(trace, process, block))
        replay_block(trace, block, true);
    if (trace->notes_holes) {
        const hpa_block_kind *kind = &trace->replay->kinds.items[block->kind];
        note_hole(trace, process, block);
        if (is_of_first_thread(trace, process, kind->record))
            hpa_cache_freed(process->cache,
                            (hpa_placed_block){block->key, kind->size, kind->record});
    }
    if (trace->listener.callback) {
        hpa_event freed = about_block(trace, *event, blocks, block);
        freed.has_lifetime = event->has_time;
        if (freed.has_lifetime)
            freed.lifetime = (double)(trace->replay->clock - hpa_detail_of(blocks, block).time)
                             / trace->ticks_per_unit;
        hand_out(trace, freed);
    }
    hpa_remove_block(blocks, block);
    return HPA_EVENT_COUNTED;
}

void hpa_trace_rename_block(hpa_trace *trace, uint32_t process, uint64_t key, uint64_t new_key)
{
    process_state *owner = living_process(trace, process);
    hpa_live_block *found = hpa_find_block(&owner->blocks, key);
    if (!found) {
        hpa_free_inherited(trace, owner, key);
        return;
    }
    if (trace->notes_holes)
        note_hole(trace, owner, found);
    hpa_live_block block = {new_key, found->serial, found->kind, found->count};
    hpa_block_detail detail = hpa_detail_of(&owner->blocks, found);
    hpa_remove_block(&owner->blocks, found);
    hpa_put_block(owner->pool, &owner->blocks, block, detail);
}

/* A new mapping first replaces what lay in its range, as with MAP_FIXED. */
static void change_mappings(hpa_trace *trace, process_state *process, const hpa_event *event)
{
    hpa_mapped_range range = {.start = event->address,
                              .end = hpa_add(trace->pool, event->address, event->bytes),
                              .record = event->stack};
    for (hpa_mapped_range part;
         hpa_cut_range(process->pool, &process->ranges, range.start, range.end, &part);) {
        hpa_give_up_range(trace, process, part);
        hpa_event unmapped = *event;
        unmapped.kind = HPA_UNMAPPED;
        unmapped.stack = part.record;
        unmapped.address = part.start;
        unmapped.bytes = part.end - part.start;
        process->mapped_bytes -= unmapped.bytes;
        if (trace->listener.callback)
            hand_out(trace, unmapped);
    }
    if (event->kind != HPA_MAPPED || !event->bytes)
        return;
    hpa_check_count(trace->replay->profile, process->ranges.count + 1);
    hpa_map_range(trace->mapped, process->pool, &process->ranges, range);
    process->mapped_bytes += event->bytes;
    process->usage.most_mapped = HPA_MAX(process->usage.most_mapped, process->mapped_bytes);
    if (trace->listener.callback)
        hand_out(trace, *event);
}

hpa_stack_id hpa_trace_mapping_at(const hpa_trace *trace, uint32_t process, uint64_t address)
{
    return hpa_record_mapped_at(&living_process(trace, process)->ranges, address);
}

void hpa_trace_restore_mapping(hpa_trace *trace, const hpa_event *event)
{
    process_state *process = living_process(trace, event->process);
    hpa_event clearing = *event;
    clearing.kind = HPA_UNMAPPED;
    change_mappings(trace, process, &clearing);
    process->mapped_bytes += event->bytes;
    if (event->bytes)
        hpa_restore_range(trace->mapped, process->pool, &process->ranges,
                          (hpa_mapped_range){.start = event->address,
                                             .end = event->address + event->bytes,
                                             .record = event->stack});
}

/* ---- Surveys ---- */

const hpa_mapped_ranges *hpa_trace_mappings(const hpa_trace *trace, uint32_t process)
{
    return &living_process(trace, process)->ranges;
}

void hpa_trace_watch_mappings(hpa_trace *trace)
{
    hpa_watch_mappings(trace->mapped);
}

void hpa_trace_note_holes(hpa_trace *trace)
{
    trace->notes_holes = true;
}

void hpa_trace_survey(hpa_trace *trace, uint32_t process, const hpa_residency *residency,
                      bool knows_blocks)
{
    process_state *owner = living_process(trace, process);
    hpa_pool *scratch = hpa_pool_new(trace->pool);
    hpa_placed_blocks placed = {0};
    HPA_RESERVE(scratch, placed, owner->blocks.count);
    for (size_t slot = 0; knows_blocks && slot < owner->blocks.capacity; slot++) {
        const hpa_live_block *block = &owner->blocks.slots[slot];
        if (!block->serial)
            continue;
        const hpa_block_kind *kind = &trace->replay->kinds.items[block->kind];
        hpa_block_detail detail = hpa_detail_of(&owner->blocks, block);
        if (detail.has_address)
            hpa_place_block(scratch, &placed,
                            (hpa_placed_block){detail.address, kind->size, kind->record});
    }
    hpa_residency known = *residency;
    if (owner->cache && residency->survey.allocator == HPA_ALLOCATOR_GLIBC)
        known.cached = hpa_cached_blocks(scratch, owner->cache);
    hpa_survey survey = hpa_account_for_pages(scratch, &known, &placed, owner->pool, &owner->holes);
    survey.time = trace->replay->clock;
    hpa_log_survey(trace->pool, &trace->surveys, &survey);
    hpa_pool_free(scratch);
}

/* A survey takes time in proportion to the table of live blocks, so the events between two are in
 * that proportion too. The surveys also get rarer as the trace gets longer. */
static void survey_without_residency(hpa_trace *trace, const process_state *process)
{
    enum { SLOTS_PER_EVENT = 16, SHARE_OF_RUN = 128 };
    hpa_pool *scratch = hpa_pool_new(trace->pool);
    hpa_residency residency = hpa_unknown_residency(scratch);
    hpa_trace_survey(trace, process->number, &residency, true);
    hpa_pool_free(scratch);
    uint64_t event = trace->replay->event;
    trace->next_survey =
        event + HPA_MAX(process->blocks.capacity / SLOTS_PER_EVENT, event / SHARE_OF_RUN);
}

static void add_surveys(const hpa_trace *trace, hpa_profile *profile)
{
    HPA_EACH (survey, trace->surveys.surveys)
        HPA_PUSH(profile->pool, profile->surveys, hpa_copied_survey(profile->pool, survey));
}

/* ---- Feeding, and the result ---- */

static void advance_clock(const hpa_trace *trace, double time)
{
    double ticks = round(time * trace->ticks_per_unit);
    if (ticks > (double)trace->replay->clock && ticks < 0x1p64)
        trace->replay->clock = (uint64_t)ticks;
}

/* Unless this is inlined early, GCC finds that it has no effect, and drops the calls. */
__attribute__((always_inline)) static inline void prefetch_for_call(const hpa_trace *trace,
                                                                    const hpa_plain_call *call)
{
    const hpa_index *kinds = &trace->replay->kind_index;
    hpa_prefetch_block(&trace->processes.items[0].blocks, call->address);
    if (kinds->slots && call->stack != HPA_NONE)
        __builtin_prefetch(&kinds->slots[hpa_hash_of_kind(call->stack, call->bytes) & kinds->mask]);
}

void hpa_trace_feed_calls(hpa_trace *trace, const hpa_plain_call *calls, size_t count)
{
    /* A block in a range of sizes has no kind of its own, which a survey needs. */
    trace->replay->surveys_pages = trace->notes_holes = false;
    trace->surveys.surveys.count = trace->surveys.pools.count = 0;
    if (trace->listener.callback || trace->replay->log) {
        enum { AHEAD = 12 };
        for (size_t i = 0; i < count; i++) {
            if (i + AHEAD < count)
                prefetch_for_call(trace, &calls[i + AHEAD]);
            hpa_event event = hpa_event_of_call(calls[i]);
            hpa_trace_feed(trace, &event);
        }
        hpa_pool_rare_sizes(trace->replay);
        return;
    }
    if (!trace->plain_calls)
        trace->plain_calls = hpa_plain_calls_new(trace->pool, trace->replay);
    hpa_replay_plain_calls(trace->plain_calls, calls, count);
}

hpa_event_outcome hpa_trace_feed(hpa_trace *trace, const hpa_event *event)
{
    /* Events come in long runs from one process. */
    process_state *process = trace->processes.items + trace->latest_process;
    if (trace->latest_process >= trace->processes.count || process->number != event->process) {
        process = living_process(trace, event->process);
        trace->latest_process = (size_t)(process - trace->processes.items);
    }
    if (trace->replay->surveys_pages && trace->replay->event > trace->next_survey)
        survey_without_residency(trace, process);
    if (event->has_time)
        advance_clock(trace, event->time);
    if (event->kind == HPA_FREED)
        return release(trace, process, event);
    if (event->kind != HPA_MAPPED && event->kind != HPA_UNMAPPED)
        return allocate(trace, process, event);
    change_mappings(trace, process, event);
    return HPA_EVENT_COUNTED;
}

bool hpa_trace_walk_blocks(const hpa_trace *trace, uint32_t process, hpa_listener listener)
{
    const hpa_live_blocks *blocks = &living_process(trace, process)->blocks;
    for (size_t slot = 0; slot < blocks->capacity; slot++) {
        const hpa_live_block *block = &blocks->slots[slot];
        if (!block->serial)
            continue;
        hpa_event event = about_block(trace, (hpa_event){.kind = HPA_SEEN_LIVE, .process = process},
                                      blocks, block);
        if (!listener.callback(trace->replay->profile, &event, listener.context))
            return false;
    }
    return true;
}

hpa_profile *hpa_trace_profile_so_far(hpa_pool *pool, const hpa_trace *trace)
{
    const hpa_profile *source = trace->replay->profile;
    hpa_profile *profile = hpa_profile_new(pool, &source->limits);
    hpa_pool *scratch = hpa_pool_new(pool);
    hpa_adopt_description(profile, source, UINT32_MAX);
    profile->names_blocks = source->names_blocks;
    hpa_record_copier copier = {.pool = scratch, .target = profile, .source = source};
    HPA_EACH (record, source->records)
        hpa_append_record(profile, hpa_copied_record(&copier, *record));
    hpa_charge_mapped_memory(trace->mapped, profile);
    if (trace->process_peaks)
        hpa_charge_process_peaks(trace->process_peaks, profile);
    add_surveys(trace, profile);
    hpa_replay_finish_trace(hpa_replay_copy(scratch, trace->replay, profile));
    hpa_pool_free(scratch);
    return profile;
}

void hpa_trace_finish(hpa_trace *trace)
{
    hpa_replay *replay = trace->replay;
    hpa_charge_mapped_memory(trace->mapped, replay->profile);
    if (trace->process_peaks)
        hpa_charge_process_peaks(trace->process_peaks, replay->profile);
    if (replay->surveys_pages && trace->serial)
        survey_without_residency(trace, &HPA_LAST(trace->processes));
    add_surveys(trace, replay->profile);
    hpa_pool_free(trace->pool);
    hpa_replay_finish_trace(replay);
}
