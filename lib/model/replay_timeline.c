/*
 * A snapshot is the highest heap of its span of ticks, as in heaptrack's own timeline. A span is
 * one tick until the list is full; then neighbours merge, the higher one stays, and spans double.
 */
#include "model/replay_timeline.h"

enum {
    MOST_SNAPSHOTS = 1000,
    MOST_DETAILED = 64,
    FEWEST_DETAILED = 12,
    SHARES_BUDGET_BYTES = 2 << 20
};

typedef enum { AT_PEAK, AT_HIGH, NOW } instant;

typedef struct hpa_replay_timeline {
    hpa_snapshots snapshots; /* their shares can be released */
    uint64_t ticks_per_span, ticks_in_span;
    uint64_t spans_per_detail, spans_since_detail;
    uint64_t high_time, last_tick_event;
    size_t detailed, shares_bytes;
    hpa_numbers moments;
    hpa_numbers bytes_by_record;
} timeline;

void hpa_start_timeline(hpa_replay *replay, const hpa_moment *moments, size_t moment_count)
{
    timeline *self = replay->timeline = HPA_NEW(replay->pool, timeline, 1);
    self->ticks_per_span = self->spans_per_detail = 1;
    for (size_t i = 0; i < moment_count; i++) {
        HPA_PUSH(replay->pool, self->moments,
                 hpa_moment_ticks(replay->pool, replay->profile, moments[i]));
        HPA_PUSH(replay->profile->pool, replay->profile->moments,
                 (hpa_snapshot){.number = HPA_NONE});
    }
}

static hpa_text shares_at(hpa_replay *replay, instant when, hpa_pool *owner)
{
    hpa_numbers *bytes = &replay->timeline->bytes_by_record;
    size_t records = replay->profile->records.count;
    HPA_RESERVE(replay->pool, *bytes, records + 1);
    memset(bytes->items, 0, records * sizeof *bytes->items);
    HPA_EACH (kind, replay->kinds) {
        uint64_t live = when == AT_PEAK ? hpa_live_at_peak(replay, kind)
                        : when == AT_HIGH && kind->changed > replay->high.event ? kind->live_at_high
                                                                                : kind->live;
        bytes->items[kind->record] += live * kind->size;
    }
    hpa_share_writer writer = {0};
    for (hpa_stack_id record = 0; record < records; record++)
        if (bytes->items[record])
            hpa_write_share(owner, &writer, record, bytes->items[record]);
    return (hpa_text){hpa_resize(owner, writer.packed.items, writer.packed.count, 1),
                      writer.packed.count};
}

static void drop_detail(timeline *self, hpa_snapshot *snapshot)
{
    if (!snapshot->detailed)
        return;
    self->detailed--;
    self->shares_bytes -= snapshot->shares.length;
    hpa_release((char *)snapshot->shares.data);
    snapshot->shares = hpa_text_of(NULL);
    snapshot->detailed = false;
}

static void add_detail(hpa_replay *replay, hpa_snapshot *snapshot, instant when)
{
    drop_detail(replay->timeline, snapshot);
    snapshot->shares = shares_at(replay, when, replay->pool);
    snapshot->detailed = true;
    replay->timeline->detailed++;
    replay->timeline->shares_bytes += snapshot->shares.length;
}

static void thin_details(timeline *self)
{
    size_t seen = 0;
    HPA_EACH (snapshot, self->snapshots)
        if (snapshot->detailed && seen++ % 2)
            drop_detail(self, snapshot);
    self->spans_per_detail *= 2;
}

static void thin_snapshots(timeline *self)
{
    hpa_snapshot *all = self->snapshots.items;
    size_t kept = 0;
    for (size_t i = 0; i < self->snapshots.count; i += 2) {
        bool second_is_higher = all[i + 1].heap > all[i].heap;
        if (!second_is_higher || all[i].detailed)
            all[kept++] = all[i];
        if (second_is_higher || all[i + 1].detailed)
            all[kept++] = all[i + 1];
    }
    self->snapshots.count = kept;
    self->ticks_per_span *= 2;
    self->spans_per_detail = HPA_MAX(self->spans_per_detail / 2, 1);
}

static void end_span(hpa_replay *replay, bool is_last)
{
    timeline *self = replay->timeline;
    _Static_assert(MOST_SNAPSHOTS % 2 == 0, "snapshots are thinned in pairs");
    if (self->snapshots.count == MOST_SNAPSHOTS)
        thin_snapshots(self);
    if (self->detailed >= MOST_DETAILED
        || (self->detailed >= FEWEST_DETAILED && self->shares_bytes > SHARES_BUDGET_BYTES))
        thin_details(self);

    bool allocated = replay->high.bytes > 0;
    HPA_PUSH(replay->pool, self->snapshots,
             (hpa_snapshot){.time = allocated ? self->high_time : replay->clock,
                            .heap = allocated ? replay->high.bytes : replay->live_bytes});
    if (++self->spans_since_detail >= self->spans_per_detail || is_last) {
        add_detail(replay, &HPA_LAST(self->snapshots), allocated ? AT_HIGH : NOW);
        self->spans_since_detail = 0;
    }
    self->ticks_in_span = 0;
    replay->high = (hpa_mark){0};
}

static void take_moments(hpa_replay *replay, uint64_t up_to)
{
    for (size_t i = 0; i < replay->timeline->moments.count; i++) {
        hpa_snapshot *moment = &replay->profile->moments.items[i];
        if (moment->detailed || replay->timeline->moments.items[i] > up_to)
            continue;
        moment->time = replay->clock;
        moment->heap = replay->live_bytes;
        moment->shares = shares_at(replay, NOW, replay->profile->pool);
        moment->detailed = true;
    }
}

void hpa_replay_tick(hpa_replay *replay, uint64_t time)
{
    timeline *self = replay->timeline;
    if (time < replay->clock)
        hpa_fail(replay->pool, HPA_BAD_INPUT, "the clock runs backwards");
    replay->clock = time;
    if (replay->high.event > self->last_tick_event)
        self->high_time = time;
    self->last_tick_event = replay->event;
    take_moments(replay, time);
    if (++self->ticks_in_span >= self->ticks_per_span)
        end_span(replay, false);
}

void hpa_finish_timeline(hpa_replay *replay)
{
    timeline *self = replay->timeline;
    hpa_profile *profile = replay->profile;
    take_moments(replay, UINT64_MAX);
    if (self->ticks_in_span || !self->snapshots.count)
        end_span(replay, true);
    hpa_snapshot *last = &HPA_LAST(self->snapshots);
    if (last->time < replay->clock)
        end_span(replay, true);
    else if (last->heap == replay->live_bytes && !last->detailed)
        add_detail(replay, last, NOW);

    hpa_snapshot *peak = self->snapshots.items;
    while (peak->heap != replay->peak.bytes)
        peak++;
    add_detail(replay, peak, AT_PEAK);
    peak->marked_peak = true;
    hpa_set_fact(profile, HPA_FACT_PEAK_TIME, peak->time);
    hpa_set_fact(profile, HPA_FACT_END_TIME, replay->clock);

    HPA_EACH (snapshot, self->snapshots) {
        snapshot->number = profile->snapshots.count;
        hpa_append_snapshot(profile, *snapshot);
        drop_detail(self, snapshot);
    }
    hpa_release(self->bytes_by_record.items);
}
