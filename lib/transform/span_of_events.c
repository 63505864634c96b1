#include "transform/span_of_events.h"

#include "model/exit_frees.h"
#include "model/replay.h"

static uint64_t events_to_peak(hpa_pool *pool, const hpa_profile *profile)
{
    const uint32_t *one_group = HPA_NEW(pool, uint32_t, profile->records.count);
    return hpa_high_points(pool, profile->event_log, one_group, 1)->events;
}

hpa_log_place hpa_log_place_of(hpa_pool *pool, const hpa_profile *profile, hpa_moment moment)
{
    hpa_log_place place = {.time = hpa_moment_ticks(pool, profile, moment)};
    bool is_peak = moment.unit == HPA_THE_PEAK;
    bool is_end = !is_peak && place.time >= hpa_end_time(profile);
    if (!is_peak && !is_end && !place.time && !hpa_is_span(profile))
        return place;
    hpa_pool *scratch = hpa_pool_new(pool);
    uint64_t most_events = is_peak ? events_to_peak(scratch, profile) : UINT64_MAX;
    hpa_log_cursor *cursor = hpa_log_cursor_new(scratch, profile->event_log);
    for (hpa_log_entry entry; place.events < most_events && hpa_next_log_entry(cursor, &entry);) {
        place.entries++;
        place.events += hpa_is_logged_event(entry);
        if (entry.type == HPA_LOGGED_TICK && entry.value >= place.time && !is_peak && !is_end) {
            place.time = entry.value;
            break;
        }
    }
    hpa_pool_free(scratch);
    place.time = HPA_MIN(place.time, hpa_end_time(profile));
    return place;
}

/* The number of the log's entries that come before the frees at the exit. */
static uint64_t entries_before_exit(hpa_pool *pool, const hpa_profile *profile)
{
    const hpa_snapshot *last = hpa_last_before_exit(pool, profile);
    if (!last)
        return UINT64_MAX;
    hpa_moment moment = {.amount = hpa_time_in_units(profile, (double)last->time)};
    if (last == hpa_largest_snapshot(&profile->snapshots, false))
        moment = (hpa_moment){.unit = HPA_THE_PEAK};
    return hpa_log_place_of(pool, profile, moment).entries;
}

typedef struct {
    hpa_pool *pool;
    hpa_replay *replay;
    hpa_log_cursor *cursor;
    hpa_logged_kinds kinds;
    uint64_t *live_at_start; /* blocks, by kind */
    uint64_t *surviving;     /* likewise; NULL unless the log names its blocks */
    hpa_map new_blocks;      /* the kind of each live block that was allocated in the span */
    uint64_t block;          /* of the next event */
    bool is_at_tick, is_exiting;
} span_replay;

static void skip_to(span_replay *self, hpa_log_place from)
{
    hpa_log_entry entry;
    for (uint64_t left = from.entries; left && hpa_next_log_entry(self->cursor, &entry); left--) {
        if (!hpa_is_logged_event(entry))
            continue;
        bool frees = entry.type == HPA_LOGGED_FREE;
        self->live_at_start[entry.value] += 1 - 2 * (uint64_t)frees;
        self->replay->just_allocated = frees ? HPA_NONE : (uint32_t)entry.value;
    }
    for (uint32_t kind = 0; kind < self->kinds.count; kind++)
        hpa_replay_inherit(self->replay, kind, self->live_at_start[kind]);
    self->is_at_tick = from.entries > 0;
    if (self->is_at_tick)
        hpa_replay_tick(self->replay, from.time);
}

static void follow_block(span_replay *self, uint32_t kind, bool frees)
{
    bool was_new = hpa_map_remove(&self->new_blocks, self->block) != HPA_NONE;
    if (frees) {
        self->surviving[kind] -= was_new;
        return;
    }
    hpa_map_put(self->pool, &self->new_blocks, self->block, kind);
    self->surviving[kind]++;
}

static void replay_entry(span_replay *self, hpa_log_entry entry)
{
    if (hpa_is_logged_event(entry)) {
        hpa_replay_event(self->replay, (uint32_t)entry.value, entry.type == HPA_LOGGED_FREE);
        self->is_at_tick = false;
        if (self->surviving && !self->is_exiting)
            follow_block(self, (uint32_t)entry.value, entry.type == HPA_LOGGED_FREE);
    } else if (entry.type == HPA_LOGGED_TICK) {
        hpa_replay_tick(self->replay, entry.value);
        self->is_at_tick = true;
    } else if (entry.type == HPA_LOGGED_RSS) {
        hpa_replay_rss(self->replay, entry.value);
    } else if (entry.type == HPA_LOGGED_REMAINDER) {
        if (self->replay->just_allocated != HPA_NONE && !self->is_at_tick)
            hpa_replay_discount(self->replay);
    } else {
        self->block = entry.value;
    }
}

/* Without the names of blocks, this charges what was live at the start. */
static void charge_kinds(const span_replay *self, hpa_profile *profile)
{
    const uint64_t *blocks = self->surviving ? self->surviving : self->live_at_start;
    hpa_enable_metrics(profile, HPA_BIT(HPA_SURVIVING_BYTES) | HPA_BIT(HPA_SURVIVING_BLOCKS));
    for (size_t id = 0; id < self->kinds.count; id++) {
        const hpa_logged_kind *kind = &self->kinds.items[id];
        hpa_charge(profile, kind->record, HPA_SURVIVING_BYTES, blocks[id] * kind->size);
        hpa_charge(profile, kind->record, HPA_SURVIVING_BLOCKS, blocks[id]);
    }
}

bool hpa_replay_span(hpa_pool *pool, hpa_profile *profile, hpa_log_place from, hpa_log_place to)
{
    const hpa_event_log *log = profile->event_log;
    span_replay self = {.pool = hpa_pool_new(pool), .kinds = hpa_log_kinds(log)};
    self.cursor = hpa_log_cursor_new(self.pool, log);
    self.live_at_start = HPA_NEW(self.pool, uint64_t, self.kinds.count);
    uint64_t exit_start = UINT64_MAX;
    if (hpa_log_names_blocks(log)) {
        self.surviving = HPA_NEW(self.pool, uint64_t, self.kinds.count);
        exit_start = entries_before_exit(self.pool, profile);
    }

    hpa_drop_metrics(profile, ~0U);
    hpa_release(profile->sizes.items);
    profile->sizes = (hpa_size_rows){0};
    profile->snapshots.count = 0;
    self.replay = hpa_replay_new(self.pool, profile, (hpa_listener){0}, NULL, 0);
    self.replay->log = hpa_event_log_new(profile->pool);
    HPA_EACH (kind, self.kinds)
        hpa_append_kind(self.replay, kind->record, kind->size);

    skip_to(&self, from);
    hpa_log_entry entry;
    for (uint64_t at = from.entries; at < to.entries && hpa_next_log_entry(self.cursor, &entry);
         at++) {
        self.is_exiting = at >= exit_start;
        replay_entry(&self, entry);
    }
    if (!self.is_at_tick)
        hpa_replay_tick(self.replay, to.time);
    else if (hpa_next_log_entry(self.cursor, &entry) && entry.type == HPA_LOGGED_RSS)
        replay_entry(&self, entry);
    hpa_replay_finish_trace(self.replay);
    /* The blocks that reach across an end of the span have no whole lifetime in it. */
    hpa_drop_metrics(profile, HPA_BIT(HPA_LIFETIME));
    charge_kinds(&self, profile);
    hpa_pool_free(self.pool);
    return hpa_log_names_blocks(log);
}
