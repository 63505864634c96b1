/*
 * A snapshot is the heap at a tick of the clock, as in heaptrack's own timeline. Once the list is
 * full, every second one goes and ticks are sampled half as often. The true peak, which may lie
 * between two ticks, is added at the end.
 */
#include "model/replay_timeline.h"

enum {
    MOST_SNAPSHOTS = 1000,
    MOST_DETAILED = 64,
    FEWEST_DETAILED = 12,
    SHARES_BUDGET_BYTES = 2 << 20
};

/* Both strides are powers of two, so thinning leaves what the doubled stride would have taken. */
typedef struct hpa_replay_timeline {
    hpa_snapshots snapshots; /* numbered by tick for now; their shares can be released */
    uint64_t ticks, ticks_per_snapshot, ticks_per_detail;
    uint64_t last_tick_event;
    hpa_snapshot peak; /* with the tick that followed it */
    bool peak_is_at_tick;
    size_t detailed, shares_bytes;
    hpa_numbers moments;
    hpa_numbers bytes_by_record;
} timeline;

void hpa_start_timeline(hpa_replay *replay, const hpa_moment *moments, size_t moment_count)
{
    timeline *self = replay->timeline = HPA_NEW(replay->pool, timeline, 1);
    self->ticks_per_snapshot = self->ticks_per_detail = 1;
    for (size_t i = 0; i < moment_count; i++) {
        HPA_PUSH(replay->pool, self->moments,
                 hpa_moment_ticks(replay->pool, replay->profile, moments[i]));
        HPA_PUSH(replay->profile->pool, replay->profile->moments,
                 (hpa_snapshot){.number = HPA_NONE});
    }
}

static void add_detail(hpa_replay *replay, hpa_snapshot *snapshot, hpa_pool *owner)
{
    hpa_numbers *bytes = &replay->timeline->bytes_by_record;
    size_t records = replay->profile->records.count;
    HPA_RESERVE(replay->pool, *bytes, records + 1);
    memset(bytes->items, 0, records * sizeof *bytes->items);
    HPA_EACH (kind, replay->kinds)
        bytes->items[kind->record] +=
            (snapshot->marked_peak ? hpa_live_at_peak(replay, kind) : kind->live) * kind->size;
    hpa_share_writer writer = {0};
    for (hpa_stack_id record = 0; record < records; record++)
        if (bytes->items[record])
            hpa_write_share(owner, &writer, record, bytes->items[record]);
    snapshot->shares = (hpa_text){hpa_resize(owner, writer.packed.items, writer.packed.count, 1),
                                  writer.packed.count};
    snapshot->detailed = true;
}

static void drop_detail(hpa_snapshot *snapshot)
{
    if (snapshot->detailed)
        hpa_release((char *)snapshot->shares.data);
    snapshot->shares = hpa_text_of(NULL);
    snapshot->detailed = false;
}

static void thin(timeline *self)
{
    size_t kept = self->detailed = self->shares_bytes = 0;
    self->ticks_per_detail = HPA_MAX(self->ticks_per_detail, self->ticks_per_snapshot);
    HPA_EACH (snapshot, self->snapshots) {
        if (snapshot->number % self->ticks_per_detail)
            drop_detail(snapshot);
        if (snapshot->number % self->ticks_per_snapshot)
            continue;
        self->detailed += snapshot->detailed;
        self->shares_bytes += snapshot->shares.length;
        self->snapshots.items[kept++] = *snapshot;
    }
    self->snapshots.count = kept;
}

static void take_snapshot(hpa_replay *replay, uint64_t tick, bool is_detailed)
{
    timeline *self = replay->timeline;
    HPA_PUSH(replay->pool, self->snapshots,
             (hpa_snapshot){.number = tick, .time = replay->clock, .heap = replay->live_bytes});
    if (!is_detailed)
        return;
    add_detail(replay, &HPA_LAST(self->snapshots), replay->pool);
    self->detailed++;
    self->shares_bytes += HPA_LAST(self->snapshots).shares.length;
}

static void take_moments(hpa_replay *replay, uint64_t up_to)
{
    for (size_t i = 0; i < replay->timeline->moments.count; i++) {
        hpa_snapshot *moment = &replay->profile->moments.items[i];
        if (moment->detailed || replay->timeline->moments.items[i] > up_to)
            continue;
        moment->time = replay->clock;
        moment->heap = replay->live_bytes;
        add_detail(replay, moment, replay->profile->pool);
    }
}

void hpa_replay_tick(hpa_replay *replay, uint64_t time)
{
    timeline *self = replay->timeline;
    if (time < replay->clock)
        hpa_fail(replay->pool, HPA_BAD_INPUT, "the clock runs backwards");
    uint64_t tick = self->ticks++;
    replay->clock = time;
    if (replay->log)
        hpa_log_tick(replay->log, time);
    if (!tick || replay->peak.event > self->last_tick_event) {
        self->peak = (hpa_snapshot){
            .number = tick, .time = time, .heap = replay->peak.bytes, .marked_peak = true};
        self->peak_is_at_tick = replay->live_bytes == replay->peak.bytes;
    }
    self->last_tick_event = replay->event;
    take_moments(replay, time);
    if (tick % self->ticks_per_snapshot)
        return;

    take_snapshot(replay, tick, tick % self->ticks_per_detail == 0);
    bool has_too_much_detail =
        self->detailed > MOST_DETAILED
        || (self->detailed > FEWEST_DETAILED && self->shares_bytes > SHARES_BUDGET_BYTES);
    self->ticks_per_detail <<= has_too_much_detail;
    self->ticks_per_snapshot <<= self->snapshots.count > MOST_SNAPSHOTS;
    if (has_too_much_detail || self->snapshots.count > MOST_SNAPSHOTS)
        thin(self);
}

static void keep_snapshot(hpa_profile *profile, hpa_snapshot snapshot)
{
    snapshot.number = profile->snapshots.count;
    hpa_append_snapshot(profile, snapshot);
}

void hpa_finish_timeline(hpa_replay *replay)
{
    timeline *self = replay->timeline;
    hpa_profile *profile = replay->profile;
    take_moments(replay, UINT64_MAX);
    hpa_snapshot *last = &HPA_LAST(self->snapshots);
    if (last->number + 1 < self->ticks)
        take_snapshot(replay, self->ticks - 1, true);
    else if (!last->detailed)
        add_detail(replay, last, replay->pool);
    add_detail(replay, &self->peak, replay->pool);
    hpa_release(self->bytes_by_record.items);

    HPA_EACH (snapshot, self->snapshots) {
        if (self->peak.detailed && snapshot->number >= self->peak.number) {
            keep_snapshot(profile, self->peak);
            drop_detail(&self->peak);
        }
        if (snapshot->number != self->peak.number || !self->peak_is_at_tick)
            keep_snapshot(profile, *snapshot);
        drop_detail(snapshot);
    }
    hpa_set_fact(profile, HPA_FACT_PEAK_TIME, self->peak.time);
    hpa_set_fact(profile, HPA_FACT_END_TIME, replay->clock);
}
