#include "report/span_tracks.h"

#include "transform/net_rise.h"

enum {
    MOST_STEPS = 100,
    FEWEST_STEPS = 10,
    MOST_VISITS = 20000000, /* stops times rows, which bounds the time */
    MOST_SITES = 60,
    MOST_WAVERING_STEPS = 50000
};

/* A double, and so the script, counts exactly up to here. */
static const uint64_t LARGEST_EXACT = 1ULL << 53;

enum { RISES = 1, FALLS = 2 };

typedef struct {
    hpa_pool *pool;
    const hpa_selection *selection;
    hpa_span_tracks result;
    bool has_allocations;
    const hpa_exit_heap *at_exit; /* NULL if the program frees nothing at its exit */
    uint32_t *first_row;   /* by row: the first row with the same stack, as in another thread */
    uint8_t *moves;        /* by first row: whether its stack ever rises, and ever falls */
    uint32_t *site_of_row; /* an index into result.sites */
} builder;

/* What each row holds at a stop, held at the one before, and allocated between the two. */
typedef struct {
    size_t stop;
    const hpa_snapshot *passed;
    hpa_measure live;
    uint64_t *before, *allocated, all_allocated;
    uint64_t *kept; /* by first row: what its stack holds, not counting the frees at the exit */
    int64_t *rises; /* by first row: the change of that since the stop before */
} cursor;

/* The snapshots that `between` would snap to, at even steps through the run. */
static void choose_stops(builder *self)
{
    const hpa_profile *profile = self->selection->profile;
    size_t affordable = MOST_VISITS / HPA_MAX(self->selection->rows.count, 1),
           steps = HPA_MIN(HPA_MAX(affordable, FEWEST_STEPS), MOST_STEPS);
    for (size_t step = 0; step <= steps; step++) {
        hpa_moment moment = {.amount = 100.0 * (double)step / (double)steps,
                             .unit = HPA_PERCENT_OF_RUN};
        const hpa_snapshot *near = hpa_nearest_detailed(self->pool, profile, moment, true);
        /* The page names a stop by its time, and several snapshots can have that. */
        moment = (hpa_moment){.amount = hpa_time_in_units(profile, (double)near->time)};
        const hpa_snapshot *stop = hpa_nearest_detailed(self->pool, profile, moment, true);
        if (!self->result.stops.count || stop->time > HPA_LAST(self->result.stops)->time)
            HPA_PUSH(self->pool, self->result.stops, stop);
        self->has_allocations = (self->has_allocations || !step) && stop->has_allocated;
    }
}

static void add_allocations(const builder *self, cursor *at, const hpa_snapshot *snapshot)
{
    hpa_text rest = snapshot->allocations;
    for (hpa_allocation one = {0}; hpa_next_allocation(&rest, &one);) {
        uint32_t row = self->selection->row_of_record[one.record];
        if (row == HPA_NONE)
            continue;
        at->allocated[row] += one.bytes;
        at->all_allocated += one.bytes;
    }
}

static void find_first_rows(builder *self)
{
    const hpa_selection *selection = self->selection;
    const hpa_stack_id *firsts = hpa_first_records_of_stacks(self->pool, selection->profile);
    hpa_map row_of_stack = {0};
    self->first_row = HPA_NEW(self->pool, uint32_t, selection->rows.count);
    for (uint32_t row = 0; row < selection->rows.count; row++) {
        hpa_stack_id record = selection->rows.items[row].record;
        self->first_row[row] =
            record == HPA_NONE ? row : hpa_map_put(self->pool, &row_of_stack, firsts[record], row);
    }
}

/* These steps add up to the net rise, as transform/net_rise.h defines it. */
static void take_rises(const builder *self, cursor *at, const hpa_snapshot *stop)
{
    const hpa_selection *selection = self->selection;
    const hpa_exit_heap *at_exit =
        self->at_exit && stop->time >= self->at_exit->time ? self->at_exit : NULL;
    for (size_t row = 0; row < selection->rows.count; row++) {
        at->rises[row] = -(int64_t)at->kept[row];
        at->kept[row] = 0;
    }
    uint64_t unattributed = at_exit ? at_exit->all_bytes : 0;
    for (size_t row = 0; row < selection->rows.count; row++) {
        hpa_stack_id record = selection->rows.items[row].record;
        uint64_t bytes = !at_exit             ? at->live.values[row]
                         : record == HPA_NONE ? unattributed
                                              : at_exit->bytes[record];
        unattributed -= HPA_MIN(bytes, unattributed);
        at->kept[self->first_row[row]] += bytes;
        at->rises[self->first_row[row]] += (int64_t)bytes;
    }
}

/* Start with a zeroed cursor. */
static bool advance(const builder *self, cursor *at)
{
    const hpa_profile *profile = self->selection->profile;
    size_t rows = self->selection->rows.count;
    if (at->before) {
        memcpy(at->before, at->live.values, rows * sizeof *at->before);
        hpa_measure_release(&at->live);
        at->stop++;
    } else {
        at->before = HPA_NEW(self->pool, uint64_t, rows);
        at->allocated = HPA_NEW(self->pool, uint64_t, rows);
        at->kept = HPA_NEW(self->pool, uint64_t, rows);
        at->rises = HPA_NEW(self->pool, int64_t, rows);
        at->passed = profile->snapshots.items;
    }
    if (at->stop == self->result.stops.count)
        return false;
    const hpa_snapshot *stop = self->result.stops.items[at->stop];
    at->live = hpa_measure_snapshot(self->pool, self->selection, stop);
    take_rises(self, at, stop);
    memset(at->allocated, 0, rows * sizeof *at->allocated);
    at->all_allocated = 0;
    for (; self->has_allocations && stop != &hpa_empty_start && at->passed <= stop; at->passed++)
        if (at->stop && hpa_has_allocations(at->passed))
            add_allocations(self, at, at->passed);
    return true;
}

/* Each step of the run weighs the same, so that what fills a short span has a box and a row even
 * if it is a small part of the whole run. Also notes how each row moves. */
static hpa_measure weigh_rows(builder *self)
{
    const double STEP_WEIGHT = 1e9;
    size_t rows = self->selection->rows.count;
    hpa_measure weights = hpa_measure_snapshot(self->pool, self->selection, &hpa_empty_start);
    self->moves = HPA_NEW(self->pool, uint8_t, rows);
    for (cursor at = {0}; advance(self, &at);) {
        double per_live = STEP_WEIGHT * hpa_ratio(1, at.live.total),
               per_allocated = STEP_WEIGHT * hpa_ratio(1, at.all_allocated);
        for (size_t row = 0; row < rows; row++) {
            uint64_t live = at.live.values[row];
            if (at.stop && at.rises[row])
                self->moves[row] |= at.rises[row] > 0 ? RISES : FALLS;
            if (!live && !at.allocated[row] && !at.kept[row])
                continue;
            uint64_t weight =
                1 + (uint64_t)(per_live * (double)live + per_allocated * (double)at.allocated[row]);
            weights.values[row] += weight;
            weights.total += weight;
            weights.listed[row] = true;
        }
    }
    return weights;
}

static void choose_sites(builder *self, const hpa_measure *weights)
{
    const hpa_selection *selection = self->selection;
    hpa_ranking sites = hpa_rank_sites(weights);
    uint32_t count = (uint32_t)HPA_MIN(sites.count, MOST_SITES);
    uint32_t *rank_plus_one = HPA_NEW(self->pool, uint32_t, selection->symbols.count);
    for (uint32_t rank = 0; rank < count; rank++) {
        HPA_PUSH(self->pool, self->result.sites, sites.items[rank].id);
        rank_plus_one[sites.items[rank].id] = rank + 1;
    }
    self->site_of_row = HPA_NEW(self->pool, uint32_t, selection->rows.count);
    for (size_t row = 0; row < selection->rows.count; row++) {
        uint32_t rank = rank_plus_one[hpa_symbol_at(selection, &selection->rows.items[row], 0)];
        self->site_of_row[row] = rank ? rank - 1 : count;
    }
}

/* ---- Tracks ---- */

/* One track for each site, then one for each box. */
typedef struct {
    int64_t *steps; /* to the current stop */
    hpa_buffer *texts;
} track_set;

static size_t count_sites(const builder *self)
{
    return self->result.sites.count + 1;
}

static size_t count_tracks(const builder *self)
{
    return count_sites(self) + self->result.flame.boxes.count;
}

static void add_step(const builder *self, const track_set *set, size_t row, int64_t step)
{
    set->steps[self->site_of_row[row]] += step;
    set->steps[count_sites(self) + self->result.flame.box_of_row[row]] += step;
}

static void append_step(const builder *self, hpa_buffer *text, int64_t site, int64_t box,
                        size_t stop, int64_t step)
{
    if (!text->count)
        hpa_append_format(self->pool, text, "%" PRId64 " %" PRId64, site, box);
    hpa_append_format(self->pool, text, " %zu %" PRId64, stop, step);
}

static void end_stop(const builder *self, const track_set *set, size_t stop)
{
    int64_t sites = (int64_t)count_sites(self);
    for (int64_t i = 0; i < (int64_t)count_tracks(self); i++) {
        if (set->steps[i])
            append_step(self, &set->texts[i], i < sites ? i : -1, i < sites ? -1 : i - sites, stop,
                        set->steps[i]);
        set->steps[i] = 0;
    }
}

static void join_tracks(const builder *self, hpa_buffer *all, const hpa_buffer *texts, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!texts[i].count)
            continue;
        hpa_append(self->pool, all, hpa_buffer_text(&texts[i]));
        hpa_append_string(self->pool, all, ";");
    }
}

/* The net rise is taken for each stack, so only those that never fall can share a track. One that
 * wavers has its own; if those are too many, the page does without that figure. */
static void write_tracks(builder *self)
{
    const hpa_profile *profile = self->selection->profile;
    size_t rows = self->selection->rows.count, wavering_steps = 0;
    track_set sets[HPA_SPAN_FIGURES];
    for (int figure = 0; figure < HPA_SPAN_FIGURES; figure++)
        sets[figure] = (track_set){HPA_NEW(self->pool, int64_t, count_tracks(self)),
                                   HPA_NEW(self->pool, hpa_buffer, count_tracks(self))};
    hpa_buffer *wavering = HPA_NEW(self->pool, hpa_buffer, rows);
    for (cursor at = {0}; advance(self, &at);) {
        /* Suppressions apply to what is live at the exit, and only there. */
        bool is_exit = self->result.stops.items[at.stop] == &HPA_LAST(profile->snapshots)
                       && hpa_has(profile, HPA_END_BYTES);
        for (size_t row = 0; row < rows; row++) {
            int64_t step = (int64_t)at.live.values[row] - (int64_t)at.before[row];
            if (is_exit && self->selection->rows.items[row].is_suppressed)
                add_step(self, &sets[HPA_SPAN_LIVE], row, -(int64_t)at.live.values[row]);
            if (at.allocated[row])
                add_step(self, &sets[HPA_SPAN_ALLOCATED], row, (int64_t)at.allocated[row]);
            if (step)
                add_step(self, &sets[HPA_SPAN_LIVE], row, step);
            if (!at.stop || !at.rises[row])
                continue;
            if (self->moves[row] == RISES)
                add_step(self, &sets[HPA_SPAN_RISE], row, at.rises[row]);
            else if (self->moves[row] & RISES && wavering_steps++ < MOST_WAVERING_STEPS)
                append_step(self, &wavering[row], self->site_of_row[row],
                            self->result.flame.box_of_row[row], at.stop, at.rises[row]);
        }
        for (int figure = 0; figure < HPA_SPAN_FIGURES; figure++)
            end_stop(self, &sets[figure], at.stop);
    }
    for (int figure = 0; figure < HPA_SPAN_FIGURES; figure++) {
        hpa_buffer all = {0};
        join_tracks(self, &all, sets[figure].texts, count_tracks(self));
        if (figure == HPA_SPAN_RISE)
            join_tracks(self, &all, wavering, rows);
        self->result.tracks[figure] = hpa_buffer_string(self->pool, &all);
    }
    if (!self->has_allocations)
        self->result.tracks[HPA_SPAN_ALLOCATED] = NULL;
    /* Where frees are paired with their allocations, what survives is not the net rise. */
    if (wavering_steps > MOST_WAVERING_STEPS || profile->names_blocks)
        self->result.tracks[HPA_SPAN_RISE] = NULL;
}

hpa_span_tracks hpa_span_tracks_of(hpa_pool *pool, const hpa_analyses *analyses, size_t most_boxes)
{
    const hpa_profile *profile = analyses->input->profile;
    builder self = {.pool = pool, .selection = analyses->input->selection};
    if (!analyses->bands.sites.count || profile->totals[HPA_TOTAL_BYTES] > LARGEST_EXACT
        || hpa_largest_snapshot(&profile->snapshots, false)->heap > LARGEST_EXACT)
        return self.result;
    choose_stops(&self);
    if (self.result.stops.count < 2)
        return self.result;
    self.at_exit = hpa_exit_heap_of(pool, profile);
    self.result.leaves_out_exit = self.at_exit;
    find_first_rows(&self);
    hpa_breakdown weights = {.measure = weigh_rows(&self)};
    if (!weights.measure.total)
        return (hpa_span_tracks){0};
    choose_sites(&self, &weights.measure);
    self.result.flame = hpa_flame_with_rows(analyses, &weights, most_boxes);
    write_tracks(&self);
    return self.result;
}
