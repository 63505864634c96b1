#include "model/replay.h"

#include "model/replay_ranges.h"
#include "model/replay_timeline.h"

hpa_replay *hpa_replay_new(hpa_pool *pool, hpa_profile *profile, hpa_listener listener,
                           const hpa_moment *moments, size_t moment_count)
{
    hpa_replay *replay = HPA_NEW(pool, hpa_replay, 1);
    *replay = (hpa_replay){
        .pool = pool, .profile = profile, .listener = listener, .just_allocated = HPA_NONE};
    hpa_start_timeline(replay, moments, moment_count);
    return replay;
}

uint32_t hpa_append_kind(hpa_replay *replay, hpa_stack_id record, uint64_t size)
{
    hpa_check_count(replay->profile, replay->kinds.count + 1);
    HPA_PUSH(replay->profile->pool, replay->kinds,
             (hpa_block_kind){.size = size, .record = record});
    return (uint32_t)replay->kinds.count - 1;
}

uint32_t hpa_intern_kind(hpa_replay *replay, hpa_stack_id record, uint64_t size)
{
    uint64_t hash = hpa_hash_of_kind(record, size);
    hpa_probe probe = hpa_index_probe(&replay->kind_index, hash);
    uint32_t id;
    while ((id = hpa_probe_next(&probe)) != HPA_NONE)
        if (replay->kinds.items[id].record == record && replay->kinds.items[id].size == size)
            return id;
    if (replay->vacant_kinds.count) {
        id = replay->vacant_kinds.items[--replay->vacant_kinds.count];
        replay->kinds.items[id] = (hpa_block_kind){.size = size, .record = record};
    } else {
        id = hpa_append_kind(replay, record, size);
    }
    hpa_index_add(replay->pool, &replay->kind_index, hash, id);
    return id;
}

void hpa_replay_announce(hpa_replay *replay, hpa_event_kind event_kind, const hpa_block_kind *kind)
{
    hpa_event event = {.kind = event_kind,
                       .stack = kind->record,
                       .bytes = kind->size,
                       .blocks = 1,
                       .time = (double)replay->clock,
                       .has_bytes = true,
                       .has_blocks = true,
                       .has_time = event_kind != HPA_SEEN_LIVE};
    if (!replay->listener.callback(replay->profile, &event, replay->listener.context))
        hpa_fail(replay->pool, HPA_STOPPED, "stopped by the event callback");
}

void hpa_update_running_sums(hpa_replay *replay, uint32_t kind_id, uint64_t live_change,
                             uint64_t total_change)
{
    const hpa_block_kind *kind = &replay->kinds.items[kind_id];
    while (replay->running_sums.count <= kind->record)
        HPA_PUSH(replay->pool, replay->running_sums, (hpa_record_sums){0});
    hpa_record_sums *sums = &replay->running_sums.items[kind->record];
    sums->live.blocks += live_change;
    sums->live.bytes += live_change * kind->size;
    sums->total.blocks += total_change;
    sums->total.bytes += total_change * kind->size;
}

void hpa_replay_see_live(hpa_replay *replay, uint32_t kind_id)
{
    hpa_block_kind *kind = &replay->kinds.items[kind_id];
    kind->live++;
    replay->live_bytes = hpa_add(replay->pool, replay->live_bytes, kind->size);
    if (replay->listener.callback)
        hpa_replay_announce(replay, HPA_SEEN_LIVE, kind);
}

void hpa_replay_inherit(hpa_replay *replay, uint32_t kind_id, uint64_t blocks)
{
    hpa_block_kind *kind = &replay->kinds.items[kind_id];
    kind->live += blocks;
    replay->peak.bytes = replay->live_bytes += blocks * kind->size;
    for (; replay->log && blocks; blocks--)
        hpa_log_event(replay->log, kind_id, false);
}

void hpa_replay_discount(hpa_replay *replay)
{
    hpa_block_kind *kind = &replay->kinds.items[replay->just_allocated];
    kind->total--;
    if (replay->running_sums.count)
        hpa_update_running_sums(replay, replay->just_allocated, 0, UINT64_MAX);
    replay->allocated_blocks--;
    replay->allocated_bytes -= kind->size;
    replay->just_allocated = HPA_NONE; /* so that it does not count as temporary */
    if (replay->log)
        hpa_log_mark(replay->log, HPA_LOGGED_REMAINDER, 0);
}

void hpa_replay_leave_at_exit(hpa_replay *replay, uint32_t kind_id, uint64_t blocks)
{
    while (replay->left_at_exit.count <= kind_id)
        HPA_PUSH(replay->pool, replay->left_at_exit, 0);
    replay->left_at_exit.items[kind_id] += blocks;
    replay->just_allocated = HPA_NONE; /* so that it does not count as temporary */
}

hpa_replay *hpa_replay_copy(hpa_pool *pool, const hpa_replay *replay, hpa_profile *profile)
{
    hpa_replay *copy = HPA_NEW(pool, hpa_replay, 1);
    *copy = *replay;
    copy->pool = pool;
    copy->profile = profile;
    copy->listener = (hpa_listener){0};
    copy->log = NULL;
    copy->running_sums = (hpa_sums_by_record){0};
    copy->kinds.items = NULL;
    copy->kinds.count = copy->kinds.capacity = 0;
    HPA_EACH (kind, replay->kinds)
        HPA_PUSH(profile->pool, copy->kinds, *kind);
    hpa_copy_timeline(copy, replay);
    return copy;
}

void hpa_replay_tick(hpa_replay *replay, uint64_t time)
{
    if (time < replay->clock)
        hpa_fail(replay->pool, HPA_BAD_INPUT, "the clock runs backwards");
    replay->clock = time;
    if (replay->log)
        hpa_log_tick(replay->log, time);
    hpa_sample_timeline(replay);
}

void hpa_replay_rss(hpa_replay *replay, uint64_t bytes)
{
    if (replay->log)
        hpa_log_mark(replay->log, HPA_LOGGED_RSS, bytes);
    hpa_sample_rss(replay, bytes);
}

/* Each kind becomes a row of sizes in its own memory, which is much of a large trace's. */
static void turn_kinds_into_sizes(hpa_replay *replay)
{
    _Static_assert(sizeof(hpa_size_row) <= sizeof(hpa_block_kind),
                   "a row never overtakes its kind");
    hpa_size_rows *sizes = &replay->profile->sizes;
    *sizes = (hpa_size_rows){(hpa_size_row *)replay->kinds.items, 0, replay->kinds.capacity};
    for (size_t id = 0; id < replay->kinds.count; id++) {
        hpa_block_kind kind;
        memcpy(&kind, &replay->kinds.items[id], sizeof kind);
        hpa_usage usage = {hpa_multiply(replay->pool, kind.total, kind.size), kind.total,
                           kind.live * kind.size, kind.live};
        hpa_size_row row = {kind.size, kind.size, usage, kind.record};
        if (kind.total || kind.live)
            memcpy(&sizes->items[sizes->count++], &row, sizeof row);
    }
    replay->kinds.count = 0;
    hpa_set_fact(replay->profile, HPA_FACT_EXACT_SIZES, 1);
}

void hpa_replay_finish_dump(hpa_replay *replay)
{
    hpa_enable_metrics(replay->profile, HPA_BIT(HPA_END_BYTES) | HPA_BIT(HPA_END_BLOCKS));
    HPA_EACH (kind, replay->kinds) {
        hpa_charge(replay->profile, kind->record, HPA_END_BYTES, kind->live * kind->size);
        hpa_charge(replay->profile, kind->record, HPA_END_BLOCKS, kind->live);
    }
    turn_kinds_into_sizes(replay);
}

/* An event has the time of the tick before it, so a lifetime is the time between the ticks that it
 * spans: 0 for most short-lived blocks, a whole tick for a few, and right on average. */
static void charge_lifetimes(const hpa_replay *replay, uint64_t ticks)
{
    enum { FEWEST_TICKS = 3, FEWEST_TICKS_TO_JUDGE = 50, SHORT_IN_EVENTS = 10 };
    hpa_profile *profile = replay->profile;
    uint64_t most;
    if ((ticks < FEWEST_TICKS && !replay->times_each_event)
        || __builtin_mul_overflow(replay->allocated_blocks, replay->clock, &most))
        return;
    HPA_EACH (kind, replay->kinds)
        hpa_charge(profile, kind->record, HPA_LIFETIME,
                   kind->lifetime + kind->live * replay->clock);
    /* In a run of a few ticks, a block can live through much of it and span none. */
    if (ticks >= FEWEST_TICKS_TO_JUDGE || replay->times_each_event)
        hpa_set_fact(profile, HPA_FACT_SHORT_LIFETIME,
                     hpa_seconds_per_unit(profile) > 0 ? hpa_moment_ticks(
                         replay->pool, profile, (hpa_moment){.amount = 1e-3, .unit = HPA_SECONDS})
                                                       : SHORT_IN_EVENTS);
}

void hpa_replay_finish_trace(hpa_replay *replay)
{
    hpa_profile *profile = replay->profile;
    charge_lifetimes(replay, hpa_finish_timeline(replay));
    hpa_enable_metrics(profile, HPA_BIT(HPA_PEAK_BYTES) | HPA_BIT(HPA_PEAK_BLOCKS)
                                    | HPA_BIT(HPA_TOTAL_BYTES) | HPA_BIT(HPA_TOTAL_BLOCKS)
                                    | HPA_BIT(HPA_TEMPORARY_BLOCKS));
    HPA_EACH (kind, replay->kinds) {
        uint64_t at_peak = hpa_live_at_peak(replay, kind);
        hpa_charge(profile, kind->record, HPA_PEAK_BYTES, at_peak * kind->size);
        hpa_charge(profile, kind->record, HPA_PEAK_BLOCKS, at_peak);
        hpa_charge(profile, kind->record, HPA_TOTAL_BYTES,
                   hpa_multiply(replay->pool, kind->total, kind->size));
        hpa_charge(profile, kind->record, HPA_TOTAL_BLOCKS, kind->total);
        hpa_charge(profile, kind->record, HPA_TEMPORARY_BLOCKS, kind->temporary);
        if (replay->log)
            hpa_log_kind(replay->log, kind->record, kind->size);
    }
    /* While the program runs on, the figure is the memory in use, and an ended process has none. */
    if (!replay->profile->coverage.ends_before_exit)
        for (size_t id = 0; id < replay->left_at_exit.count; id++)
            replay->kinds.items[id].live += replay->left_at_exit.items[id];
    profile->event_log = replay->log;
    profile->coverage.is_trace = true;
    hpa_replay_finish_dump(replay);
    hpa_charge_size_ranges(replay);
}
