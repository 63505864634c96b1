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
    SHARES_BUDGET_BYTES = 2 << 20,
    MANY_KINDS_PER_RECORD = 8
};

/* Both strides are powers of two, so thinning leaves what the doubled stride would have taken. */
typedef struct hpa_replay_timeline {
    hpa_snapshots snapshots; /* numbered by tick for now; their shares can be released */
    uint64_t ticks, ticks_per_snapshot, ticks_per_detail;
    uint64_t last_tick_event;
    uint64_t rss;
    bool has_rss;      /* of the last tick */
    hpa_snapshot peak; /* with the tick that followed it */
    bool peak_is_at_tick;
    size_t detailed, shares_bytes;
    hpa_numbers moments;
    hpa_numbers live_bytes; /* by record */
    /* A detailed snapshot lists what was allocated since the one before, up to which `listed` has
     * the sums. When one loses its detail, its list is added to the next one's; `unlisted` holds it
     * if there is no next one yet. */
    hpa_sums_by_record now, listed;
    hpa_text unlisted;
} timeline;

void hpa_start_timeline(hpa_replay *replay, const hpa_moment *moments, size_t moment_count)
{
    timeline *self = replay->timeline = HPA_NEW(replay->pool, timeline, 1);
    self->ticks_per_snapshot = self->ticks_per_detail = 1;
    for (size_t i = 0; i < moment_count; i++) {
        /* Where the run's length or its peak must be known, hpa_take_moments does it later. */
        HPA_PUSH(replay->pool, self->moments,
                 hpa_is_absolute(moments[i])
                     ? hpa_moment_ticks(replay->pool, replay->profile, moments[i])
                     : 0);
        HPA_PUSH(replay->profile->pool, replay->profile->moments,
                 (hpa_snapshot){.number = HPA_NONE});
    }
}

/* The result can be released. */
static hpa_text copied(hpa_pool *pool, hpa_text list)
{
    if (!list.length)
        return (hpa_text){0};
    return (hpa_text){memcpy(hpa_resize(pool, NULL, list.length, 1), list.data, list.length),
                      list.length};
}

void hpa_copy_timeline(hpa_replay *copy, const hpa_replay *original)
{
    const timeline *old = original->timeline;
    timeline *self = copy->timeline = HPA_NEW(copy->pool, timeline, 1);
    *self = *old;
    self->snapshots = (hpa_snapshots){0};
    self->moments = self->live_bytes = (hpa_numbers){0};
    self->now = self->listed = (hpa_sums_by_record){0};
    self->unlisted = copied(copy->pool, old->unlisted);
    HPA_EACH (sums, old->listed)
        HPA_PUSH(copy->pool, self->listed, *sums);
    HPA_EACH (snapshot, old->snapshots) {
        HPA_PUSH(copy->pool, self->snapshots, *snapshot);
        HPA_LAST(self->snapshots).shares = copied(copy->pool, snapshot->shares);
        HPA_LAST(self->snapshots).allocations = copied(copy->pool, snapshot->allocations);
    }
}

static void cover_records(const hpa_replay *replay, hpa_sums_by_record *sums)
{
    size_t records = replay->profile->records.count;
    HPA_RESERVE(replay->pool, *sums, records + 1);
    memset(sums->items + sums->count, 0, (records - sums->count) * sizeof *sums->items);
    sums->count = records;
}

static void add_allocated(hpa_allocated *sum, hpa_allocated more)
{
    sum->bytes += more.bytes;
    sum->blocks += more.blocks;
}

static void sum_by_record(const hpa_replay *replay, bool at_peak)
{
    hpa_sums_by_record *sums = &replay->timeline->now;
    sums->count = 0;
    cover_records(replay, sums);
    if (replay->running_sums.count && !at_peak) {
        memcpy(sums->items, replay->running_sums.items,
               replay->running_sums.count * sizeof *sums->items);
        return;
    }
    HPA_EACH (kind, replay->kinds) {
        uint64_t live = at_peak ? hpa_live_at_peak(replay, kind) : kind->live,
                 total = at_peak ? hpa_total_at_peak(replay, kind) : kind->total;
        add_allocated(&sums->items[kind->record].live, (hpa_allocated){live * kind->size, live});
        add_allocated(&sums->items[kind->record].total, (hpa_allocated){total * kind->size, total});
    }
    HPA_EACH (range, replay->ranges) {
        add_allocated(&sums->items[range->record].live, hpa_range_live(replay, range, at_peak));
        add_allocated(&sums->items[range->record].total, hpa_range_total(replay, range, at_peak));
    }
}

/* A replay that keeps its events cannot pool its sizes, so a stack may have thousands of kinds. */
static void start_running_sums(hpa_replay *replay)
{
    if (!replay->log || replay->running_sums.count
        || replay->kinds.count <= MANY_KINDS_PER_RECORD * replay->profile->records.count)
        return;
    sum_by_record(replay, false);
    replay->running_sums = replay->timeline->now;
    replay->timeline->now = (hpa_sums_by_record){0};
}

/* The result can be released. */
static hpa_text packed(hpa_pool *owner, const hpa_share_writer *writer)
{
    return (hpa_text){hpa_resize(owner, writer->packed.items, writer->packed.count, 1),
                      writer->packed.count};
}

static void release(hpa_text *list)
{
    hpa_release((char *)list->data);
    *list = (hpa_text){0};
}

static const hpa_numbers *live_bytes_by_record(const hpa_replay *replay, bool at_peak)
{
    if (replay->feeds_ranges && !at_peak)
        return &replay->live_by_record;
    hpa_numbers *live = &replay->timeline->live_bytes;
    live->count = replay->profile->records.count;
    HPA_RESERVE(replay->pool, *live, live->count + 1);
    memset(live->items, 0, live->count * sizeof *live->items);
    if (replay->running_sums.count && !at_peak) {
        for (size_t record = 0; record < replay->running_sums.count; record++)
            live->items[record] = replay->running_sums.items[record].live.bytes;
        return live;
    }
    HPA_EACH (kind, replay->kinds)
        live->items[kind->record] +=
            (at_peak ? hpa_live_at_peak(replay, kind) : kind->live) * kind->size;
    HPA_EACH (range, replay->ranges)
        live->items[range->record] += hpa_range_live(replay, range, at_peak).bytes;
    return live;
}

static hpa_text pack_shares(const hpa_replay *replay, bool at_peak, hpa_pool *owner)
{
    const hpa_numbers *live = live_bytes_by_record(replay, at_peak);
    hpa_share_writer writer = {0};
    for (hpa_stack_id record = 0; record < live->count; record++)
        if (live->items[record])
            hpa_write_share(owner, &writer, record, live->items[record]);
    return packed(owner, &writer);
}

static hpa_text pack_allocations(const hpa_replay *replay, bool at_peak)
{
    timeline *self = replay->timeline;
    hpa_share_writer writer = {0};
    sum_by_record(replay, at_peak);
    cover_records(replay, &self->listed);
    for (hpa_stack_id record = 0; record < self->now.count; record++) {
        const hpa_record_sums *now = &self->now.items[record],
                              *listed = &self->listed.items[record];
        if (now->total.blocks > listed->total.blocks || now->live.blocks)
            hpa_write_allocation(replay->pool, &writer,
                                 (hpa_allocation){record, now->total.bytes - listed->total.bytes,
                                                  now->total.blocks - listed->total.blocks,
                                                  now->live.blocks});
    }
    hpa_sums_by_record spare = self->listed;
    self->listed = self->now;
    self->now = spare;
    return packed(replay->pool, &writer);
}

static void next_or_end(hpa_text *rest, hpa_allocation *allocation)
{
    if (!hpa_next_allocation(rest, allocation))
        allocation->record = HPA_NONE;
}

/* Adds another list's allocations to `list`, or with a `sign` of -1 takes them away. */
static void add_list(hpa_pool *pool, hpa_text *list, hpa_text other, int sign)
{
    hpa_share_writer writer = {0};
    hpa_text own = *list;
    hpa_allocation a = {0}, b = {0};
    next_or_end(&own, &a);
    next_or_end(&other, &b);
    for (uint64_t record; (record = HPA_MIN(a.record, b.record)) != HPA_NONE;) {
        hpa_allocation sum = {.record = record};
        if (a.record == record) {
            sum = a;
            next_or_end(&own, &a);
        }
        if (b.record == record) {
            sum.bytes += (uint64_t)sign * b.bytes;
            sum.blocks += (uint64_t)sign * b.blocks;
            next_or_end(&other, &b);
        }
        if (sum.blocks || sum.live_blocks)
            hpa_write_allocation(pool, &writer, sum);
    }
    release(list);
    *list = packed(pool, &writer);
}

static void take_over_unlisted(const hpa_replay *replay, hpa_snapshot *snapshot)
{
    timeline *self = replay->timeline;
    if (self->unlisted.length)
        add_list(replay->pool, &snapshot->allocations, self->unlisted, 1);
    release(&self->unlisted);
}

static void add_detail(const hpa_replay *replay, hpa_snapshot *snapshot)
{
    snapshot->shares = pack_shares(replay, false, replay->pool);
    snapshot->detailed = true;
    if (replay->skips_rates)
        return;
    snapshot->allocations = pack_allocations(replay, false);
    take_over_unlisted(replay, snapshot);
}

static void thin(const hpa_replay *replay)
{
    timeline *self = replay->timeline;
    size_t kept = self->detailed = self->shares_bytes = 0;
    hpa_text after_the_last = self->unlisted;
    self->unlisted = (hpa_text){0};
    self->ticks_per_detail = HPA_MAX(self->ticks_per_detail, self->ticks_per_snapshot);
    HPA_EACH (snapshot, self->snapshots) {
        if (snapshot->detailed)
            take_over_unlisted(replay, snapshot);
        if (snapshot->detailed && snapshot->number % self->ticks_per_detail) {
            self->unlisted = snapshot->allocations;
            snapshot->allocations = (hpa_text){0};
            release(&snapshot->shares);
            snapshot->detailed = false;
        }
        if (snapshot->number % self->ticks_per_snapshot)
            continue;
        self->detailed += snapshot->detailed;
        self->shares_bytes += snapshot->shares.length;
        self->snapshots.items[kept++] = *snapshot;
    }
    self->snapshots.count = kept;
    if (after_the_last.length)
        add_list(replay->pool, &self->unlisted, after_the_last, 1);
    release(&after_the_last);
}

static void take_snapshot(hpa_replay *replay, uint64_t tick, bool is_detailed)
{
    timeline *self = replay->timeline;
    HPA_PUSH(replay->pool, self->snapshots,
             (hpa_snapshot){.number = tick,
                            .time = replay->clock,
                            .heap = replay->live_bytes,
                            .allocated_bytes = replay->allocated_bytes,
                            .allocated_blocks = replay->allocated_blocks,
                            .has_allocated = true});
    if (!is_detailed)
        return;
    start_running_sums(replay);
    add_detail(replay, &HPA_LAST(self->snapshots));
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
        moment->detailed = true;
        moment->shares = pack_shares(replay, false, replay->profile->pool);
    }
}

void hpa_sample_timeline(hpa_replay *replay)
{
    timeline *self = replay->timeline;
    uint64_t tick = self->ticks++;
    self->has_rss = false;
    if (!tick || replay->peak.event > self->last_tick_event) {
        self->peak = (hpa_snapshot){.number = tick,
                                    .time = replay->clock,
                                    .heap = replay->peak.bytes,
                                    .allocated_bytes = replay->peak.allocated_bytes,
                                    .allocated_blocks = replay->peak.allocated_blocks,
                                    .has_allocated = true,
                                    .marked_peak = true};
        self->peak_is_at_tick = replay->event == replay->peak.event;
    }
    self->last_tick_event = replay->event;
    take_moments(replay, replay->clock);
    if (tick % self->ticks_per_snapshot)
        return;

    take_snapshot(replay, tick, tick % self->ticks_per_detail == 0);
    bool has_too_much_detail =
        self->detailed > MOST_DETAILED
        || (self->detailed > FEWEST_DETAILED && self->shares_bytes > SHARES_BUDGET_BYTES);
    self->ticks_per_detail <<= has_too_much_detail;
    self->ticks_per_snapshot <<= self->snapshots.count > MOST_SNAPSHOTS;
    if (has_too_much_detail || self->snapshots.count > MOST_SNAPSHOTS)
        thin(replay);
}

static void set_rss(const timeline *self, hpa_snapshot *snapshot)
{
    if (!self->has_rss || snapshot->number + 1 != self->ticks)
        return;
    snapshot->rss = self->rss;
    snapshot->has_rss = true;
}

uint64_t hpa_time_of_peak_so_far(const hpa_replay *replay)
{
    const struct hpa_replay_timeline *self = replay->timeline;
    return replay->peak.event > self->last_tick_event ? replay->clock : self->peak.time;
}

void hpa_sample_rss(hpa_replay *replay, uint64_t bytes)
{
    timeline *self = replay->timeline;
    if (!self->ticks)
        return;
    self->rss = bytes;
    self->has_rss = true;
    set_rss(self, &HPA_LAST(self->snapshots));
    set_rss(self, &self->peak);
}

/* The peak lists what was allocated since the detailed snapshot before it, and the detailed one
 * after it lists that much less. */
static void list_peak_allocations(const hpa_replay *replay)
{
    timeline *self = replay->timeline;
    hpa_snapshot *snapshot = self->snapshots.items;
    self->listed.count = 0;
    cover_records(replay, &self->listed);
    for (; snapshot->number < self->peak.number || !snapshot->detailed; snapshot++) {
        hpa_text rest = snapshot->allocations;
        for (hpa_allocation one = {0}; hpa_next_allocation(&rest, &one);) {
            self->listed.items[one.record].total.bytes += one.bytes;
            self->listed.items[one.record].total.blocks += one.blocks;
        }
    }
    self->peak.allocations = pack_allocations(replay, true);
    add_list(replay->pool, &snapshot->allocations, self->peak.allocations, -1);
}

static void keep_snapshot(hpa_profile *profile, hpa_snapshot snapshot)
{
    snapshot.number = profile->snapshots.count;
    hpa_append_snapshot(profile, snapshot);
}

static void drop_detail(hpa_snapshot *snapshot)
{
    release(&snapshot->shares);
    release(&snapshot->allocations);
    snapshot->detailed = false;
}

uint64_t hpa_finish_timeline(hpa_replay *replay)
{
    timeline *self = replay->timeline;
    hpa_profile *profile = replay->profile;
    take_moments(replay, UINT64_MAX);
    hpa_snapshot *last = &HPA_LAST(self->snapshots);
    if (last->number + 1 < self->ticks)
        take_snapshot(replay, self->ticks - 1, true);
    else if (!last->detailed)
        add_detail(replay, last);
    set_rss(self, &HPA_LAST(self->snapshots));
    self->peak.shares = pack_shares(replay, true, replay->pool);
    self->peak.detailed = true;
    if (!replay->skips_rates)
        list_peak_allocations(replay);
    hpa_release(self->live_bytes.items);
    hpa_release(self->now.items);
    hpa_release(self->listed.items);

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
    return self->ticks;
}
