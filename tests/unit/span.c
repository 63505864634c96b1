/* Spans of generated traces, against a plain list of their blocks. */
#include "transform/span.h"
#include "model/exit_frees.h"

#include "generate.h"
#include "measure/rate.h"
#include "model/invariants.h"
#include "model/replay.h"

enum { RECORDS = 5, SIZES = 3, MOST_EVENTS = 6000 };

typedef struct {
    hpa_stack_id record;
    uint64_t size, born, freed; /* times of the ticks that follow; UINT64_MAX if never freed */
} block;

typedef struct {
    hpa_profile *profile;
    HPA_VEC(block) blocks;
} trace;

/* Ticks are 10 ms apart. Every third seed has enough of them for the timeline to be thinned. */
static trace generate_trace(hpa_pool *pool, uint64_t seed, bool names_blocks)
{
    uint64_t state = seed << 20, time = 10;
    trace made = {.profile = profile_from(pool, "a 0\nb 0\nc 0\nd 0\ne 0\n")};
    hpa_drop_metrics(made.profile, ~0U);
    hpa_set_property(made.profile, HPA_PROPERTY_TIME_UNIT, "ms");
    hpa_replay *replay = hpa_replay_new(pool, made.profile, (hpa_listener){0}, NULL, 0);
    replay->log = hpa_event_log_new(pool);
    hpa_ids live = {0};
    for (uint64_t left = 1 + random_below(&state, seed % 3 ? 200 : MOST_EVENTS); left; left--) {
        bool frees = live.count && random_below(&state, 2);
        if (!frees) {
            hpa_stack_id record = (hpa_stack_id)random_below(&state, RECORDS);
            HPA_PUSH(pool, live, (uint32_t)made.blocks.count);
            HPA_PUSH(pool, made.blocks,
                     (block){record, 100 * random_below(&state, SIZES), time, UINT64_MAX});
        }
        uint32_t *id = frees ? &live.items[random_below(&state, live.count)] : &HPA_LAST(live);
        block *own = &made.blocks.items[*id];
        if (names_blocks)
            hpa_replay_name_block(replay, *id);
        hpa_replay_event(replay, hpa_intern_kind(replay, own->record, own->size), frees);
        if (frees) {
            own->freed = time;
            *id = live.items[--live.count];
        }
        for (; left == 1 ? replay->clock < time : !random_below(&state, 4);
             time += left > 1 ? 10 : 0)
            hpa_replay_tick(replay, time);
    }
    hpa_replay_finish_trace(replay);
    hpa_profile_finish(made.profile);
    return made;
}

static hpa_moment at(uint64_t time)
{
    return (hpa_moment){.amount = (double)time};
}

static hpa_profile *narrowed(hpa_pool *pool, hpa_profile *profile, hpa_moment from, hpa_moment to)
{
    hpa_narrow_to_span(pool, profile, (hpa_span){from, to, "a..b"});
    return profile;
}

static uint64_t exit_time_of(hpa_pool *pool, const hpa_profile *profile)
{
    const hpa_snapshot *last = hpa_last_before_exit(pool, profile);
    return last ? last->time : UINT64_MAX;
}

/* What survives is taken no later than `exit_time`. */
static void assert_span_figures(const trace *whole, const hpa_profile *span, bool is_paired,
                                uint64_t exit_time)
{
    uint64_t from = hpa_start_time(span), to = hpa_end_time(span),
             until = HPA_MAX(from, HPA_MIN(to, exit_time));
    for (hpa_stack_id record = 0; record < RECORDS; record++) {
        uint64_t bytes = 0, blocks = 0, before = 0, after = 0, after_blocks = 0, surviving = 0,
                 kept = 0;
        HPA_EACH (own, whole->blocks) {
            if (own->record != record || own->born > to)
                continue;
            bool is_new = own->born > from, is_live = own->freed > to;
            bytes += is_new * own->size;
            blocks += is_new;
            before += (!is_new && own->freed > from) * own->size;
            after += is_live * own->size;
            after_blocks += is_live;
            bool is_kept = own->born <= until && own->freed > until;
            kept += is_kept * own->size;
            surviving += (is_new && is_kept) * own->size;
        }
        cr_assert_eq(hpa_record_value(span, record, HPA_TOTAL_BYTES), bytes);
        cr_assert_eq(hpa_record_value(span, record, HPA_TOTAL_BLOCKS), blocks);
        cr_assert_eq(hpa_record_value(span, record, HPA_END_BYTES), after);
        cr_assert_eq(hpa_record_value(span, record, HPA_END_BLOCKS), after_blocks);
        cr_assert_eq(hpa_record_value(span, record, HPA_SURVIVING_BYTES),
                     is_paired ? surviving : kept - HPA_MIN(before, kept));
    }
}

POOL_TEST(span, is_exact_to_the_tick)
{
    for (uint64_t seed = 0; seed < 90; seed++) {
        hpa_pool *scratch = hpa_pool_new(pool);
        trace whole = generate_trace(scratch, seed, seed % 2);
        uint64_t state = seed, end = hpa_end_time(whole.profile);
        uint64_t to = 1 + random_below(&state, end), from = random_below(&state, to);
        uint64_t exit_time = exit_time_of(scratch, whole.profile);
        const hpa_profile *span = narrowed(scratch, whole.profile, at(from), at(to));
        cr_assert_eq(hpa_start_time(span), (from + 9) / 10 * 10);
        cr_assert_eq(hpa_end_time(span), (to + 9) / 10 * 10);
        assert_span_figures(&whole, span, seed % 2, exit_time);
        hpa_pool_free(scratch);
    }
}

POOL_TEST(span, of_a_stored_trace_is_exact_between_its_snapshots)
{
    for (uint64_t seed = 0; seed < 90; seed++) {
        hpa_pool *scratch = hpa_pool_new(pool);
        trace whole = generate_trace(scratch, seed, false);
        hpa_profile *stored = through_format(scratch, whole.profile, "hpz", NULL);
        hpa_numbers times = {0};
        HPA_PUSH(scratch, times, 0);
        HPA_EACH (snapshot, stored->snapshots)
            if (snapshot->detailed && !snapshot->marked_peak)
                HPA_PUSH(scratch, times, snapshot->time);
        uint64_t state = seed, to = random_below(&state, times.count);
        uint64_t exit_time = exit_time_of(scratch, stored);
        narrowed(scratch, stored, at(times.items[random_below(&state, to + 1)]),
                 at(times.items[to]));
        cr_assert_eq(hpa_end_time(stored), times.items[to]);
        assert_span_figures(&whole, stored, false, exit_time);
        hpa_pool_free(scratch);
    }
}

/* The cuts are a random time, the peak and a random share of the run, in order of time. */
static void check_adjoining(hpa_pool *pool, uint64_t seed, bool is_stored)
{
    static const hpa_metric SUMS[] = {HPA_TOTAL_BYTES, HPA_TOTAL_BLOCKS, HPA_TEMPORARY_BLOCKS};
    const hpa_profile *whole = generate_trace(pool, seed, false).profile;
    uint64_t state = seed, peak_time = whole->facts[HPA_FACT_PEAK_TIME], highest = 0;
    double peak_percent = 100 * hpa_ratio(peak_time, hpa_end_time(whole));
    hpa_moment cuts[] = {
        {.unit = HPA_PERCENT_OF_RUN},
        at(random_below(&state, peak_time / 10) * 10),
        {.unit = HPA_THE_PEAK},
        {.amount = 100 - (double)random_below(&state, 101 - (uint64_t)(peak_percent + 0.999)),
         .unit = HPA_PERCENT_OF_RUN},
        {.amount = 100, .unit = HPA_PERCENT_OF_RUN}};
    uint64_t sums[HPA_COUNT(SUMS)][RECORDS] = {{0}};
    for (size_t i = 1; i < HPA_COUNT(cuts); i++) {
        hpa_profile *part = is_stored ? through_format(pool, whole, "hpz", NULL)
                                      : generate_trace(pool, seed, false).profile;
        narrowed(pool, part, cuts[i - 1], cuts[i]);
        for (size_t sum = 0; sum < HPA_COUNT(SUMS); sum++)
            for (hpa_stack_id record = 0; record < RECORDS; record++)
                sums[sum][record] += hpa_record_value(part, record, SUMS[sum]);
        highest = HPA_MAX(highest, part->totals[HPA_PEAK_BYTES]);
        if (cuts[i].unit == HPA_THE_PEAK)
            cr_assert_arr_eq(part->columns[HPA_END_BYTES], whole->columns[HPA_PEAK_BYTES],
                             sizeof sums[0]);
    }
    for (size_t sum = 0; sum < HPA_COUNT(SUMS) - is_stored; sum++)
        cr_assert_arr_eq(sums[sum], whole->columns[SUMS[sum]], sizeof sums[0], "seed %d",
                         (int)seed);
    cr_assert_eq(highest, whole->totals[HPA_PEAK_BYTES]);
}

POOL_TEST(span, adjoining_ones_add_up_to_the_whole)
{
    for (uint64_t seed = 0; seed < 120; seed++) {
        hpa_pool *scratch = hpa_pool_new(pool);
        if (generate_trace(scratch, seed, false).profile->totals[HPA_PEAK_BYTES])
            check_adjoining(scratch, seed, seed % 2);
        hpa_pool_free(scratch);
    }
}

POOL_TEST(span, lifetimes_of_a_trace_are_those_of_its_blocks)
{
    size_t checked = 0;
    for (uint64_t seed = 0; seed < 30; seed++) {
        trace whole = generate_trace(pool, seed, false);
        uint64_t sums[RECORDS] = {0};
        /* An event has the time of the tick before it, and a block never freed lives to the end. */
        HPA_EACH (own, whole.blocks)
            sums[own->record] += HPA_MIN(own->freed, hpa_end_time(whole.profile) + 10) - own->born;
        if (!hpa_has(whole.profile, HPA_LIFETIME))
            continue;
        cr_assert_arr_eq(whole.profile->columns[HPA_LIFETIME], sums, sizeof sums);
        checked++;
    }
    cr_assert_gt(checked, 20);
}

POOL_TEST(span, each_interval_of_a_rate_has_what_its_sites_allocated)
{
    for (uint64_t seed = 0; seed < 30; seed++) {
        trace whole = generate_trace(pool, seed, false);
        const hpa_selection *selection = default_selection(pool, whole.profile);
        hpa_rates rates = hpa_site_rates(pool, selection, HPA_TOTAL_BYTES, 1, 0),
                  finer = hpa_rates_of(pool, selection, HPA_TOTAL_BYTES);
        cr_assert_eq(HPA_LAST(rates.intervals).end, hpa_end_time(whole.profile));
        uint64_t total = 0;
        HPA_EACH (interval, finer.intervals)
            total += interval->bytes;
        cr_assert_eq(total, whole.profile->totals[HPA_TOTAL_BYTES]);
        for (size_t i = 0; i < rates.intervals.count && rates.sites.count; i++) {
            uint64_t of_site = 0, of_rest = 0;
            HPA_EACH (own, whole.blocks) {
                const hpa_row *row = &selection->rows.items[selection->row_of_record[own->record]];
                bool is_site = hpa_symbol_at(selection, row, 0) == rates.sites.items[0];
                if (own->born > rates.intervals.items[i].start
                    && own->born <= rates.intervals.items[i].end)
                    *(is_site ? &of_site : &of_rest) += own->size;
            }
            cr_assert_eq(hpa_site_rate_value(&rates, i, 0), of_site);
            cr_assert_eq(hpa_site_rate_value(&rates, i, 1), of_rest);
        }
    }
}
