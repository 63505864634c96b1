#include "transform/own_peak.h"

#include "model/process_peaks.h"
#include "transform/peak_memo.h"

typedef struct {
    hpa_pool *pool;
    const hpa_profile *profile;
    const uint32_t *groups; /* by record */
    size_t count;
    hpa_own_peak *peaks;
    uint64_t *sums; /* by group, for the step at hand */
} search;

static void sum_column(const search *self, hpa_metric metric)
{
    memset(self->sums, 0, self->count * sizeof *self->sums);
    for (hpa_stack_id record = 0; record < self->profile->records.count; record++)
        if (self->groups[record] != HPA_NONE)
            self->sums[self->groups[record]] += hpa_record_value(self->profile, record, metric);
}

static void sum_snapshot(const search *self, const hpa_snapshot *snapshot)
{
    memset(self->sums, 0, self->count * sizeof *self->sums);
    for (hpa_share_reader shares = hpa_read_shares(snapshot); hpa_next_share(&shares);)
        if (self->groups[shares.record] != HPA_NONE)
            self->sums[self->groups[shares.record]] += shares.bytes;
}

/* ---- What a group is seen to hold ---- */

static void raise_to_sums(const search *self, hpa_own_peak seen)
{
    for (size_t group = 0; group < self->count; group++) {
        seen.lower = self->sums[group];
        if (seen.lower > self->peaks[group].lower)
            self->peaks[group] = seen;
    }
}

/* Valgrind's max-bytes may be too low, but a block of at least the mean size was live once. */
static uint64_t seen_in_record(const hpa_profile *profile, hpa_stack_id record)
{
    uint64_t blocks = hpa_record_value(profile, record, HPA_TOTAL_BLOCKS);
    return HPA_MAX(hpa_record_value(profile, record, HPA_MAX_BYTES),
                   blocks ? hpa_record_value(profile, record, HPA_TOTAL_BYTES) / blocks : 0);
}

static void find_lower_bounds(const search *self)
{
    const hpa_profile *profile = self->profile;
    /* The whole heap's peak comes first, and so wins a tie. */
    sum_column(self, HPA_PEAK_BYTES);
    raise_to_sums(self, (hpa_own_peak){.seen_in = HPA_SEEN_IN_COLUMN, .index = HPA_PEAK_BYTES});
    HPA_EACH (snapshot, profile->snapshots) {
        if (!snapshot->detailed)
            continue;
        sum_snapshot(self, snapshot);
        raise_to_sums(self, (hpa_own_peak){.seen_in = HPA_SEEN_IN_SNAPSHOT,
                                           .index = (size_t)(snapshot - profile->snapshots.items)});
    }
    hpa_metric final = hpa_has(profile, HPA_END_BYTES) ? HPA_END_BYTES : HPA_LAST_BYTES;
    /* A trace's end adds up what each of its processes left, which they never held at one time. */
    if (!hpa_is_event_trace(profile)) {
        sum_column(self, final);
        raise_to_sums(self, (hpa_own_peak){.seen_in = HPA_SEEN_IN_COLUMN, .index = final});
    }
    for (hpa_stack_id record = 0; record < profile->records.count; record++) {
        uint64_t bytes = seen_in_record(profile, record);
        if (self->groups[record] != HPA_NONE && bytes > self->peaks[self->groups[record]].lower)
            self->peaks[self->groups[record]] =
                (hpa_own_peak){.lower = bytes, .seen_in = HPA_SEEN_IN_RECORD, .index = record};
    }
}

/* ---- What it can have held ---- */

static void lower_to(const search *self, const uint64_t *limits)
{
    for (size_t group = 0; group < self->count; group++)
        self->peaks[group].upper = HPA_MIN(self->peaks[group].upper, limits[group]);
}

/* Between two snapshots, a group held at most what it had at the first and allocated since. */
static void limit_by_allocations(const search *self)
{
    const hpa_profile *profile = self->profile;
    if (!profile->snapshots.count || !hpa_has_allocations(&HPA_LAST(profile->snapshots)))
        return;
    uint64_t *limits = HPA_NEW(self->pool, uint64_t, self->count);
    memset(self->sums, 0, self->count * sizeof *self->sums);
    HPA_EACH (snapshot, profile->snapshots) {
        if (!hpa_has_allocations(snapshot))
            continue;
        hpa_text rest = snapshot->allocations;
        for (hpa_allocation more = {0}; hpa_next_allocation(&rest, &more);)
            if (self->groups[more.record] != HPA_NONE)
                self->sums[self->groups[more.record]] += more.bytes;
        for (size_t group = 0; group < self->count; group++)
            limits[group] = HPA_MAX(limits[group], self->sums[group]);
        sum_snapshot(self, snapshot);
    }
    lower_to(self, limits);
}

/* The most that all of a profile's stacks held. In a filtered file, peak-bytes is less. */
static uint64_t ceiling_of(const hpa_profile *profile)
{
    if (!profile->coverage.filter && !profile->coverage.has_filtered_peak)
        return profile->totals[HPA_PEAK_BYTES];
    return profile->coverage.has_filtered_peak ? profile->coverage.filtered_peak : UINT64_MAX;
}

static void find_upper_bounds(const search *self)
{
    const hpa_profile *profile = self->profile;
    bool is_trace = hpa_is_event_trace(profile),
         has_all_snapshots =
             profile->snapshots.count && !is_trace && !profile->coverage.has_converted_snapshots;
    for (hpa_own_peak *peak = self->peaks; peak < self->peaks + self->count; peak++) {
        peak->upper = has_all_snapshots ? peak->lower : ceiling_of(profile);
        peak->gap = is_trace                   ? HPA_GAP_THINNED
                    : profile->coverage.merged ? HPA_GAP_MERGED
                                               : HPA_GAP_NO_TIMELINE;
    }
    if (hpa_has(profile, HPA_TOTAL_BYTES)) {
        sum_column(self, HPA_TOTAL_BYTES);
        lower_to(self, self->sums);
    }
    if (is_trace)
        limit_by_allocations(self);
    for (hpa_own_peak *peak = self->peaks; peak < self->peaks + self->count; peak++)
        peak->upper = HPA_MAX(peak->upper, peak->lower);
}

/* ---- The peaks of the processes ---- */

typedef struct {
    uint64_t place, gained, lost;
} holding_change;

static int by_place_gains_first(const void *left, const void *right)
{
    const holding_change *a = left, *b = right;
    return a->place != b->place ? HPA_ORDER(a->place, b->place) : HPA_ORDER(b->gained, a->gained);
}

/* The highest sum of the peaks of processes that held memory at the same time. */
static uint64_t most_at_once(hpa_pool *pool, const hpa_process_peaks *known, const uint64_t *peaks)
{
    HPA_VEC(holding_change) changes = {0};
    for (size_t process = 0; process < known->spans.count; process++) {
        hpa_process_span span = known->spans.items[process];
        HPA_PUSH(pool, changes, (holding_change){span.start, .gained = peaks[process]});
        HPA_PUSH(pool, changes,
                 (holding_change){HPA_MAX(span.start, span.end), .lost = peaks[process]});
    }
    HPA_SORT(changes, by_place_gains_first);
    uint64_t held = 0, most = 0;
    HPA_EACH (change, changes) {
        held = hpa_add(pool, held, change->gained) - change->lost;
        most = HPA_MAX(most, held);
    }
    return most;
}

/* For a single group. The bounds meet if it is whole processes that ran one after another. */
static void bound_by_processes(const search *self)
{
    const hpa_profile *profile = self->profile;
    const hpa_process_peaks *known = hpa_process_peaks_of(self->pool, profile);
    if (!known)
        return;
    uint64_t *whole = HPA_NEW(self->pool, uint64_t, known->spans.count),
             *own = HPA_NEW(self->pool, uint64_t, known->spans.count),
             *allocated = HPA_NEW(self->pool, uint64_t, known->spans.count);
    for (hpa_stack_id record = 0; record < profile->records.count; record++) {
        uint32_t process = known->process_of_record[record];
        if (process == HPA_NONE)
            continue;
        uint64_t bytes = hpa_record_value(profile, record, known->column);
        whole[process] = hpa_add(self->pool, whole[process], bytes);
        if (self->groups[record] == HPA_NONE)
            continue;
        own[process] += bytes;
        allocated[process] += hpa_record_value(profile, record, HPA_TOTAL_BYTES);
    }
    hpa_own_peak *peak = self->peaks;
    for (size_t process = 0; process < known->spans.count; process++) {
        whole[process] = HPA_MIN(whole[process], allocated[process]);
        if (own[process] <= peak->lower)
            continue;
        peak->lower = own[process];
        peak->seen_in = HPA_SEEN_IN_PROCESS;
        peak->index = process;
    }
    peak->upper =
        HPA_MAX(peak->lower, HPA_MIN(peak->upper, most_at_once(self->pool, known, whole)));
}

/* Snapshots count no blocks, so those are known only at the whole heap's peak. */
static void find_blocks(const search *self)
{
    sum_column(self, HPA_PEAK_BLOCKS);
    for (size_t group = 0; group < self->count; group++) {
        hpa_own_peak *peak = &self->peaks[group];
        peak->has_blocks = hpa_has(self->profile, HPA_PEAK_BLOCKS) && peak->lower == peak->upper
                           && hpa_is_at_heaps_peak(peak);
        peak->blocks = peak->has_blocks ? self->sums[group] : 0;
    }
}

static void recall(const search *self)
{
    const hpa_high_point *known =
        hpa_recall_peaks(self->pool, self->profile, self->groups, self->count);
    for (size_t group = 0; known && group < self->count; group++) {
        hpa_own_peak *peak = &self->peaks[group];
        if (!known[group].bytes || known[group].bytes < peak->lower
            || known[group].bytes > peak->upper)
            continue;
        peak->unseen = known[group].bytes - peak->lower;
        peak->lower = peak->upper = known[group].bytes;
        peak->blocks = known[group].blocks;
        peak->has_blocks = true;
    }
}

/* The whole heap's peak stays the moment that is shown, unless a group held more at another. */
static void follow_events(const search *self)
{
    const hpa_high_point *points =
        hpa_high_points(self->pool, self->profile->event_log, self->groups, self->count);
    sum_column(self, HPA_PEAK_BYTES);
    for (size_t group = 0; group < self->count; group++) {
        hpa_high_point point = points[group];
        bool is_at_peak = point.bytes == self->sums[group];
        self->peaks[group] =
            (hpa_own_peak){.lower = point.bytes,
                           .upper = point.bytes,
                           .blocks = point.blocks,
                           .has_blocks = true,
                           .seen_in = is_at_peak ? HPA_SEEN_IN_COLUMN : HPA_SEEN_IN_EVENTS,
                           .index = is_at_peak ? HPA_PEAK_BYTES : point.events};
    }
}

hpa_own_peak *hpa_own_peaks(hpa_pool *pool, const hpa_profile *profile,
                            const uint32_t *group_of_record, size_t group_count)
{
    search self = {.pool = hpa_pool_new(pool),
                   .profile = profile,
                   .groups = group_of_record,
                   .count = group_count,
                   .peaks = HPA_NEW(pool, hpa_own_peak, group_count)};
    _Static_assert(HPA_SEEN_IN_COLUMN == 0 && HPA_PEAK_BYTES == 0,
                   "a zeroed peak is seen at the whole heap's");
    self.sums = HPA_NEW(self.pool, uint64_t, group_count);
    if (profile->event_log) {
        follow_events(&self);
    } else {
        find_lower_bounds(&self);
        find_upper_bounds(&self);
        if (group_count == 1)
            bound_by_processes(&self);
        find_blocks(&self);
        recall(&self);
    }
    hpa_pool_free(self.pool);
    return self.peaks;
}

hpa_own_peak hpa_part_peak(hpa_pool *pool, const hpa_part *part, hpa_membership least)
{
    const hpa_profile *profile = part->selection->profile;
    hpa_pool *scratch = hpa_pool_new(pool);
    const uint32_t *groups = hpa_part_as_group(scratch, part, least);
    hpa_own_peak peak = *hpa_own_peaks(scratch, profile, groups, 1);
    hpa_pool_free(scratch);
    return peak;
}

const hpa_snapshot *hpa_heap_at(hpa_pool *pool, const hpa_profile *profile,
                                const hpa_own_peak *peak)
{
    if (peak->seen_in == HPA_SEEN_IN_SNAPSHOT)
        return &profile->snapshots.items[peak->index];
    hpa_snapshot *heap = HPA_NEW(pool, hpa_snapshot, 1);
    if (peak->seen_in == HPA_SEEN_IN_EVENTS) {
        *heap = hpa_heap_after(pool, profile->event_log, profile->records.count, peak->index);
        return heap;
    }
    bool is_at_peak = hpa_is_at_heaps_peak(peak);
    *heap =
        (hpa_snapshot){.number = HPA_NONE,
                       .time = profile->facts[is_at_peak ? HPA_FACT_PEAK_TIME : HPA_FACT_END_TIME],
                       .detailed = true};
    hpa_share_writer shares = {0};
    const hpa_process_peaks *known =
        peak->seen_in == HPA_SEEN_IN_PROCESS ? hpa_process_peaks_of(pool, profile) : NULL;
    if (known)
        heap->time = known->spans.items[peak->index].peak_time;
    for (hpa_stack_id record = 0; record < profile->records.count; record++) {
        uint64_t bytes = known ? (known->process_of_record[record] == peak->index)
                                     * hpa_record_value(profile, record, known->column)
                         : peak->seen_in == HPA_SEEN_IN_COLUMN
                             ? hpa_record_value(profile, record, (hpa_metric)peak->index)
                             : (record == peak->index) * (peak->lower - peak->unseen);
        if (bytes)
            hpa_write_share(pool, &shares, record, bytes);
        heap->heap += bytes;
    }
    heap->shares = hpa_buffer_text(&shares.packed);
    return heap;
}
