#include "transform/span.h"

#include "base/option_name.h"
#include "model/column.h"
#include "model/event_log.h"
#include "model/in_use.h"
#include "model/invariants.h"
#include "model/units.h"
#include "readers/formats.h"
#include "transform/net_rise.h"
#include "transform/span_of_events.h"

/* These are of the whole run, and cannot be told for a part of it. */
#define FACTS_OF_THE_RUN                                                                           \
    (HPA_BIT(HPA_FACT_PEAK_RSS) | HPA_BIT(HPA_FACT_MOST_LIVE_BLOCKS)                               \
     | HPA_BIT(HPA_FACT_RESERVED_BYTES) | HPA_BIT(HPA_FACT_INTERNAL_BYTES)                         \
     | HPA_BIT(HPA_FACT_SUPPRESSED_BYTES) | HPA_BIT(HPA_FACT_SUPPRESSED_BLOCKS)                    \
     | HPA_BIT(HPA_FACT_SHORT_LIFETIME))

static void forget_facts(hpa_profile *profile, uint32_t set)
{
    profile->known_facts &= ~set;
    for (hpa_fact fact = 0; fact < HPA_FACTS; fact++)
        profile->facts[fact] = hpa_knows(profile, fact) ? profile->facts[fact] : 0;
}

static noreturn void refuse(hpa_pool *pool, const hpa_profile *profile, const char *fault)
{
    uint64_t start = hpa_start_time(profile), end = hpa_end_time(profile);
    hpa_fail(
        pool, HPA_UNSUPPORTED,
        "the span of %s %s; this %s lasts %s, from %.15g to %.15g %s, and has its peak at %.15g %s",
        hpa_option_name(pool, "between"), fault, hpa_is_span(profile) ? "profile" : "run",
        hpa_time_text(pool, profile, (double)(end - start)),
        hpa_time_in_units(profile, (double)start), hpa_time_in_units(profile, (double)end),
        hpa_time_unit_name(profile),
        hpa_time_in_units(profile, (double)hpa_largest_snapshot(&profile->snapshots, false)->time),
        hpa_time_unit_name(profile));
}

static void check_span(hpa_pool *pool, const hpa_profile *profile, hpa_span span)
{
    if (!profile->snapshots.count)
        hpa_fail(pool, HPA_UNSUPPORTED,
                 "this %s profile has no timeline, so %s cannot apply; record with %s",
                 profile->properties[HPA_PROPERTY_PROFILER], hpa_option_name(pool, "between"),
                 hpa_profilers_recording(pool, HPA_SPACETIME));
    uint64_t from = hpa_moment_ticks(pool, profile, span.from),
             to = hpa_moment_ticks(pool, profile, span.to);
    if (HPA_MAX(from, to) > hpa_end_time(profile) || HPA_MIN(from, to) < hpa_start_time(profile))
        refuse(pool, profile, "reaches outside the run");
    if (from > to)
        refuse(pool, profile, "ends before it starts");
}

/* The ends of a span as they came out. */
typedef struct {
    uint64_t from, to;
    bool is_paired, is_empty, reaches_exit;
} outcome;

static outcome narrow_events(hpa_pool *pool, hpa_profile *profile, hpa_span span)
{
    hpa_log_place from = hpa_log_place_of(pool, profile, span.from),
                  to = hpa_log_place_of(pool, profile, span.to);
    /* The peak has the time of the tick that follows it, so it can come just before `from`. */
    if (to.entries < from.entries)
        to = from;
    bool reaches_exit = span.to.unit != HPA_THE_PEAK && to.time == hpa_end_time(profile);
    return (outcome){from.time, to.time, hpa_replay_span(pool, profile, from, to),
                     from.entries == to.entries, reaches_exit};
}

/* ---- From stored snapshots ---- */

static void charge_live(hpa_profile *profile, const hpa_snapshot *snapshot, hpa_metric bytes,
                        bool with_blocks)
{
    hpa_charge_snapshot(profile, bytes, snapshot->heap, snapshot);
    if (!with_blocks)
        return;
    hpa_metric blocks = hpa_metric_table[bytes].blocks;
    hpa_enable_metrics(profile, HPA_BIT(blocks));
    hpa_text rest = snapshot->allocations;
    for (hpa_allocation one = {0}; hpa_next_allocation(&rest, &one);)
        hpa_charge(profile, (hpa_stack_id)one.record, blocks, one.live_blocks);
}

/* The span's snapshots count their allocations from its own start. */
static void charge_allocations(hpa_profile *profile, hpa_snapshot start, bool starts_at_first)
{
    if (starts_at_first) {
        hpa_share_writer live = {0};
        hpa_text rest = start.allocations;
        for (hpa_allocation one = {0}; hpa_next_allocation(&rest, &one);)
            if (one.live_blocks)
                hpa_write_allocation(profile->pool, &live,
                                     (hpa_allocation){one.record, 0, 0, one.live_blocks});
        profile->snapshots.items[0].allocations = hpa_buffer_text(&live.packed);
    }
    hpa_enable_metrics(profile, HPA_BIT(HPA_TOTAL_BYTES) | HPA_BIT(HPA_TOTAL_BLOCKS));
    HPA_EACH (snapshot, profile->snapshots) {
        if (!snapshot->has_allocated)
            continue;
        snapshot->allocated_bytes -= start.allocated_bytes;
        snapshot->allocated_blocks -= start.allocated_blocks;
        hpa_text rest = snapshot->allocations;
        for (hpa_allocation one = {0}; hpa_next_allocation(&rest, &one);) {
            hpa_charge(profile, (hpa_stack_id)one.record, HPA_TOTAL_BYTES, one.bytes);
            hpa_charge(profile, (hpa_stack_id)one.record, HPA_TOTAL_BLOCKS, one.blocks);
        }
    }
    profile->totals[HPA_TOTAL_BYTES] = HPA_LAST(profile->snapshots).allocated_bytes;
    profile->totals[HPA_TOTAL_BLOCKS] = HPA_LAST(profile->snapshots).allocated_blocks;
}

static void charge_peak(hpa_profile *profile)
{
    const hpa_snapshot *peak = hpa_largest_snapshot(&profile->snapshots, false),
                       *tree = hpa_largest_snapshot(&profile->snapshots, true);
    charge_live(profile, tree, HPA_PEAK_BYTES, tree == peak && tree->has_allocated);
    profile->totals[HPA_PEAK_BYTES] = peak->heap;
    hpa_set_fact(profile, HPA_FACT_PEAK_TIME, peak->time);
}

/* Notes the snapshots that lie within the span as it was asked for, but outside those from `from`
 * up to `to`, which are kept. */
static void note_overhang(hpa_pool *pool, hpa_profile *profile, hpa_span span, size_t from,
                          size_t to)
{
    uint64_t start = hpa_moment_ticks(pool, profile, span.from),
             end = hpa_moment_ticks(pool, profile, span.to);
    uint64_t *overhang = &profile->coverage.span_overhang;
    for (size_t i = 0; i < profile->snapshots.count; i++) {
        const hpa_snapshot *snapshot = &profile->snapshots.items[i];
        if ((i < from || i >= to) && snapshot->time >= start && snapshot->time <= end)
            *overhang = HPA_MAX(*overhang, snapshot->heap);
    }
}

/* A stored trace has lost the peaks between its snapshots. The heap was never higher there than the
 * snapshot before plus all that was allocated until the next, nor than the whole run's peak. */
static void bound_peak_between_snapshots(hpa_profile *profile, size_t from, size_t to)
{
    if (!profile->coverage.is_trace)
        return;
    const hpa_snapshot *all = profile->snapshots.items;
    uint64_t highest = 0;
    for (size_t i = from; i + 1 < to; i++) {
        uint64_t allocated = all[i].has_allocated && all[i + 1].has_allocated
                                 ? all[i + 1].allocated_bytes - all[i].allocated_bytes
                                 : UINT64_MAX;
        highest = HPA_MAX(highest, all[i].heap + HPA_MIN(allocated, UINT64_MAX - all[i].heap));
    }
    hpa_coverage *coverage = &profile->coverage;
    coverage->filtered_peak =
        HPA_MIN(highest, coverage->has_filtered_peak ? coverage->filtered_peak
                                                     : profile->totals[HPA_PEAK_BYTES]);
    coverage->has_filtered_peak = true;
}

static outcome narrow_snapshots(hpa_pool *pool, hpa_profile *profile, hpa_span span)
{
    hpa_snapshots *all = &profile->snapshots;
    if (!hpa_largest_snapshot(all, true))
        hpa_fail(pool, HPA_UNSUPPORTED,
                 "no snapshot of this profile is detailed, so %s cannot apply; record with "
                 "Massif's --detailed-freq=1",
                 hpa_option_name(pool, "between"));
    const hpa_snapshot *first = hpa_nearest_detailed(pool, profile, span.from, true),
                       *last = hpa_nearest_detailed(pool, profile, span.to, true);
    bool starts_at_first = first != &hpa_empty_start;
    hpa_snapshot start = *first;
    size_t from = starts_at_first ? (size_t)(first - all->items) : 0,
           to = last == &hpa_empty_start ? 0 : (size_t)(last - all->items) + 1;
    note_overhang(pool, profile, span, from, to);
    bound_peak_between_snapshots(profile, from, to);
    bool reaches_exit = to == all->count && hpa_has(profile, HPA_END_BYTES);
    bool is_empty = to <= from + starts_at_first;
    memmove(all->items, all->items + from, (is_empty ? 0 : to - from) * sizeof *all->items);
    all->count = is_empty ? 1 : to - from;
    if (is_empty)
        all->items[0] = start;

    bool counts_allocations = start.has_allocated && HPA_LAST(*all).has_allocated;
    bool has_last = hpa_has(profile, HPA_LAST_BYTES);
    hpa_precision precision = profile->headers[hpa_next_column(profile, 0)].precision;
    hpa_drop_metrics(profile, ~0U);
    profile->coverage.is_trace = false;
    profile->sizes.count = 0;
    forget_facts(profile, HPA_BIT(HPA_FACT_EXACT_SIZES));
    if (counts_allocations)
        charge_allocations(profile, start, starts_at_first);
    charge_peak(profile);
    charge_live(profile, &start, HPA_SURVIVING_BYTES, counts_allocations);
    charge_live(profile, &HPA_LAST(*all), HPA_END_BYTES, counts_allocations);
    if (has_last)
        charge_live(profile, &HPA_LAST(*all), HPA_LAST_BYTES, false);
    HPA_EACH_COLUMN (metric, profile)
        profile->headers[metric].precision = precision;
    profile->remark = hpa_format(profile->pool,
                                 "this profile keeps snapshots and not events, so the span snaps "
                                 "to the detailed ones at %s and %s",
                                 hpa_time_text(pool, profile, (double)start.time),
                                 hpa_time_text(pool, profile, (double)HPA_LAST(*all).time));
    return (outcome){start.time, HPA_LAST(*all).time, false, is_empty, reaches_exit};
}

/* ---- What the span says of itself ---- */

static void word_pair(hpa_profile *profile, hpa_metric bytes, const char *title, const char *phrase)
{
    hpa_metric blocks = hpa_metric_table[bytes].blocks;
    hpa_word_column(profile, bytes, title, phrase);
    if (hpa_has(profile, blocks))
        hpa_word_column(profile, blocks,
                        title ? hpa_format(profile->pool, "%s in blocks", title) : NULL, phrase);
}

static void describe_span(hpa_profile *profile, outcome span)
{
    if (!hpa_is_span(profile) && hpa_knows(profile, HPA_FACT_PEAK_RSS))
        hpa_set_fact(profile, HPA_FACT_PEAK_RSS_OF_RUN, profile->facts[HPA_FACT_PEAK_RSS]);
    forget_facts(profile, FACTS_OF_THE_RUN);
    profile->coverage.span_start = span.from;
    profile->coverage.is_span = true;
    hpa_set_fact(profile, HPA_FACT_END_TIME, span.to);
    HPA_EACH (snapshot, profile->snapshots)
        if (snapshot->has_rss)
            hpa_set_fact(profile, HPA_FACT_PEAK_RSS,
                         HPA_MAX(profile->facts[HPA_FACT_PEAK_RSS], snapshot->rss));
    /* What is live before the exit is no leak, so a suppression of leaks does not apply to it. */
    if (!span.reaches_exit || hpa_is_dump(profile)) {
        profile->coverage.ends_before_exit = true;
        profile->suppressions.count = 0;
        hpa_word_column(profile, HPA_END_BYTES, "In use", "in use at the span's end");
        hpa_word_column(profile, HPA_END_BLOCKS, "Blocks in use", "in use at the span's end");
    }
    word_pair(profile, HPA_PEAK_BYTES, NULL, "at the span's peak");
    if (hpa_has(profile, HPA_TOTAL_BYTES))
        word_pair(profile, HPA_TOTAL_BYTES, NULL, "allocated in the span");
    if (!span.is_paired)
        word_pair(profile, HPA_SURVIVING_BYTES, "Net rise", "gained in the span");
    if (span.is_empty)
        hpa_warn(profile, "empty-span",
                 hpa_format(profile->pool,
                            "the span is empty: both of its ends fall on the moment at %s",
                            hpa_time_text(profile->pool, profile, (double)span.from)));
}

static void keep_surveys_within(hpa_surveys *surveys, uint64_t from, uint64_t to)
{
    size_t kept = 0;
    HPA_EACH (survey, *surveys)
        if (survey->time >= from && survey->time <= to)
            surveys->items[kept++] = *survey;
    surveys->count = kept;
}

void hpa_narrow_to_span(hpa_pool *pool, hpa_profile *profile, hpa_span span)
{
    check_span(pool, profile, span);
    const hpa_exit_heap *at_exit = hpa_exit_heap_of(pool, profile);
    outcome result = (profile->event_log ? narrow_events : narrow_snapshots)(pool, profile, span);
    if (at_exit && (result.to < at_exit->time || span.to.unit == HPA_THE_PEAK))
        at_exit = NULL;
    if (!result.is_paired)
        hpa_take_net_rise(pool, profile, result.from, at_exit);
    profile->moments.count = profile->bins.count = profile->accesses.count = 0;
    keep_surveys_within(&profile->surveys, result.from, result.to);
    describe_span(profile, result);
    if (at_exit)
        hpa_note_exit_left_out(profile, at_exit);
    const char *earlier = profile->coverage.span;
    profile->coverage.span = hpa_profile_string(
        profile,
        hpa_text_of(earlier ? hpa_format(pool, "%s of %s", span.text, earlier) : span.text));
    hpa_profile_finish(profile);
}

void hpa_take_moments(hpa_pool *pool, hpa_profile *profile, const hpa_moment *moments, size_t count)
{
    for (size_t i = 0; profile->event_log && i < count; i++) {
        if (i < profile->moments.count && hpa_is_absolute(moments[i]))
            continue;
        hpa_log_place place = hpa_log_place_of(pool, profile, moments[i]);
        hpa_snapshot heap =
            hpa_heap_after(profile->pool, profile->event_log, profile->records.count, place.events);
        heap.time = place.time;
        if (i == profile->moments.count)
            HPA_PUSH(profile->pool, profile->moments, heap);
        profile->moments.items[i] = heap;
    }
}
