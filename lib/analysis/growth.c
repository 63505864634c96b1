#include "analysis/growth.h"

#include "analysis/climb.h"
#include "analysis/progress.h"
#include "model/exit_frees.h"
#include "model/sampling.h"
#include "model/units.h"
#include "readers/formats.h"
#include "transform/dump_series.h"

#include <math.h>

enum { MOST = HPA_MOST_SHAPE_POINTS };

/* ---- The snapshots that are judged ---- */

static double share_of_time(const hpa_snapshots *all, size_t index)
{
    return hpa_ratio(all->items[index].time - all->items->time,
                     HPA_LAST(*all).time - all->items->time);
}

/* The detailed ones; of several at one time, the largest. Of too many, even steps and the peak. */
static hpa_snapshots detailed_snapshots(hpa_pool *pool, const hpa_profile *profile)
{
    hpa_snapshots all = {0};
    HPA_EACH (snapshot, profile->snapshots) {
        if (!snapshot->detailed)
            continue;
        if (!all.count || (double)HPA_LAST(all).time < (double)snapshot->time)
            HPA_PUSH(pool, all, *snapshot);
        else if (snapshot->heap > HPA_LAST(all).heap)
            HPA_LAST(all) = *snapshot;
    }
    if (all.count <= MOST)
        return all;
    size_t peak = (size_t)(hpa_largest_snapshot(&all, true) - all.items), kept = 0;
    for (size_t i = 0, step = 0; i < all.count; i++) {
        bool is_at_step = i == step * (all.count - 1) / (MOST - 2);
        step += is_at_step;
        if (is_at_step || i == peak)
            all.items[kept++] = all.items[i];
    }
    all.count = kept;
    return all;
}

size_t hpa_snapshots_spanned(const hpa_profile *profile, const hpa_snapshot *first,
                             const hpa_snapshot *last)
{
    const hpa_snapshot *previous = NULL;
    size_t count = 0;
    HPA_EACH (snapshot, profile->snapshots) {
        if (!snapshot->detailed || snapshot->time < first->time || snapshot->time > last->time
            || (previous && previous->time == snapshot->time))
            continue;
        previous = snapshot;
        count++;
    }
    return count;
}

/* When the end of a run is idle. */
static const struct {
    double least_churn; /* the run allocates this many times its peak */
    double slowdown;    /* and its end allocates this many times less than an average interval */
} IDLE = {
    .least_churn = 4,
    .slowdown = 50,
};

/* A service whose load has ended stops leaking too, which must not look like levelling. Without
 * churn there was no load: the program filled its tables, and they stayed level. */
static bool drop_idle_end(const hpa_profile *profile, hpa_snapshots *all)
{
    const hpa_snapshot *first = all->items, *last = &HPA_LAST(*all);
    if (!first->has_allocated || !last->has_allocated
        || last->allocated_bytes <= first->allocated_bytes)
        return false;
    double allocated = (double)(last->allocated_bytes - first->allocated_bytes);
    if (!hpa_is_dump_series(profile)
        && allocated < IDLE.least_churn * (double)hpa_largest_snapshot(all, true)->heap)
        return false;
    double little = allocated / (double)all->count / IDLE.slowdown;
    size_t kept = all->count;
    while (kept >= HPA_FEWEST_SHAPE_POINTS
           && (double)last->allocated_bytes - (double)all->items[kept - 2].allocated_bytes < little)
        kept--;
    bool drops = kept < all->count;
    all->count = kept;
    return drops;
}

static hpa_heap_growth choose_snapshots(hpa_pool *pool, const hpa_selection *selection)
{
    hpa_heap_growth growth = {.pool = pool,
                              .selection = selection,
                              .snapshots = detailed_snapshots(pool, selection->profile)};
    if (hpa_has_enough_snapshots(&growth)) {
        size_t before_exit = hpa_count_before_exit(pool, &growth.snapshots);
        growth.skips_exit = before_exit < growth.snapshots.count;
        growth.snapshots.count = before_exit;
        growth.skips_idle = drop_idle_end(selection->profile, &growth.snapshots);
        growth.progress = hpa_progress_of(pool, selection->profile, &growth.snapshots);
    }
    return growth;
}

/* ---- Each site ---- */

static hpa_symbol_id site_of_record(const hpa_selection *selection, uint64_t record)
{
    uint32_t row = selection->row_of_record[record];
    return row == HPA_NONE ? HPA_NONE : hpa_symbol_at(selection, &selection->rows.items[row], 0);
}

/* By symbol, its bytes in each snapshot; NULL for one that never holds any. Also follows each
 * record in `climbs`. */
static uint64_t **values_by_site(hpa_pool *pool, const hpa_heap_growth *growth, hpa_climb *climbs)
{
    const hpa_selection *selection = growth->selection;
    uint64_t **values = HPA_NEW(pool, uint64_t *, selection->symbols.count);
    hpa_symbol_id *sites = HPA_NEW(pool, hpa_symbol_id, selection->profile->records.count);
    for (size_t record = 0; record < selection->profile->records.count; record++)
        sites[record] = site_of_record(selection, record);
    size_t count = growth->snapshots.count;
    for (size_t i = 0; i < count; i++) {
        uint64_t rest = growth->snapshots.items[i].heap;
        hpa_share_reader shares = hpa_read_shares(&growth->snapshots.items[i]);
        while (hpa_next_share(&shares)) {
            hpa_symbol_id site = sites[shares.record];
            rest -= shares.bytes;
            if (site == HPA_NONE || !shares.bytes)
                continue;
            if (!values[site])
                values[site] = HPA_NEW(pool, uint64_t, count);
            values[site][i] += shares.bytes;
            hpa_follow_climb(&climbs[shares.record], i, shares.bytes);
        }
        if (!rest || selection->is_filtered)
            continue;
        if (!values[HPA_SYMBOL_UNATTRIBUTED])
            values[HPA_SYMBOL_UNATTRIBUTED] = HPA_NEW(pool, uint64_t, count);
        values[HPA_SYMBOL_UNATTRIBUTED][i] += rest;
    }
    return values;
}

static uint64_t largest_rise(const uint64_t *values, size_t count)
{
    uint64_t lowest = UINT64_MAX, largest = 0;
    for (size_t i = 0; i < count; i++) {
        lowest = HPA_MIN(lowest, values[i]);
        largest = HPA_MAX(largest, values[i] - lowest);
    }
    return largest;
}

/* When a site's own fall is part of the exit. */
static const struct {
    size_t fewest_snapshots; /* among fewer, one fall says too little */
    double earliest;         /* as a share of the run */
    size_t least_factor;     /* by which the site shrinks */
} OWN_EXIT = {
    .fewest_snapshots = 8,
    .earliest = 0.9,
    .least_factor = 2,
};

/* A site can be freed at the exit while the heap stays: it loses half in the last tenth of the
 * run. Returns its last snapshot before that. */
static size_t last_before_own_exit(const hpa_snapshots *all, const uint64_t *values)
{
    size_t last = all->count - 1, top = last;
    if (all->count < OWN_EXIT.fewest_snapshots)
        return last;
    for (size_t i = last;
         i && share_of_time(all, i) >= OWN_EXIT.earliest && values[i - 1] >= values[i]; i--)
        top = values[i - 1] > values[top] ? i - 1 : top;
    /* One that was empty before is a batch that went, not data that was kept. */
    for (size_t i = top / 2; i < top; i++)
        if (values[i] <= values[last])
            return last;
    return values[last] < values[top] / OWN_EXIT.least_factor ? top : last;
}

/* A size of 0 is believed if the nearest known size is this many times Massif's threshold. */
static const struct {
    double before_first; /* before the site appears, when it was probably smaller */
    double later;        /* after that */
} HIDDEN = {
    .before_first = 2,
    .later = 1.2,
};

/* The snapshots that know a site's size. Massif shows 0 for a site under its threshold, so a 0
 * is unknown where the size next to it would have been hidden too. */
static size_t known_snapshots(const hpa_heap_growth *growth, const hpa_site_growth *site,
                              size_t *indexes)
{
    double threshold = (double)growth->selection->profile->facts[HPA_FACT_THRESHOLD] / 10000;
    uint64_t nearest = site->first;
    size_t count = 0;
    for (size_t i = 0; i <= site->until; i++) {
        nearest = site->values[i] ? site->values[i] : nearest;
        double hidden = threshold * (double)growth->snapshots.items[i].heap;
        if (site->values[i]
            || (double)nearest > hidden * (i < site->appears ? HIDDEN.before_first : HIDDEN.later))
            indexes[count++] = i;
    }
    if (count > HPA_FEWEST_SHAPE_POINTS)
        return count;
    for (count = 0; count <= site->until; count++)
        indexes[count] = count;
    return count;
}

static hpa_site_growth growth_of_site(const hpa_heap_growth *growth, hpa_symbol_id symbol,
                                      const uint64_t *values)
{
    const hpa_snapshots *all = &growth->snapshots;
    hpa_site_growth site = {.values = values, .until = last_before_own_exit(all, values)};
    while (!values[site.appears])
        site.appears++;
    site.first = values[site.appears];
    for (size_t i = 0; i < all->count; i++)
        site.highest = HPA_MAX(site.highest, values[i]);

    size_t indexes[MOST], count = known_snapshots(growth, &site, indexes);
    hpa_data_point points[MOST];
    for (size_t i = 0; i < count; i++)
        points[i] = (hpa_data_point){growth->progress[indexes[i]], (double)values[indexes[i]]};
    hpa_shape_fit fit = hpa_shape_of(
        points, count, (double)hpa_sampling_period(growth->selection->profile, HPA_END_BYTES));
    site.symbol = symbol;
    site.last = values[site.until];
    site.shape = fit.shape;
    site.steadiness = fit.steadiness;
    site.late_pace = fit.late_pace;
    site.since = indexes[fit.start];
    double progress = points[count - 1].x - points[fit.start].x, rise = fit.slope * progress;
    /* The slope is per unit of progress, and the rate is per tick. */
    double ticks =
        (double)all->items[indexes[count - 1]].time - (double)all->items[site.since].time;
    site.rate = ticks > 0 ? fit.slope * (progress / ticks) : 0;
    if (fit.shape <= HPA_SHAPE_UNEVEN && rise > 0)
        site.rise = rise < (double)site.highest ? (uint64_t)(rise + 0.5) : site.highest;
    return site;
}

/* ---- The stacks that climb, in a site that does not ---- */

/* By symbol, the bytes of its climbing records in each snapshot; NULL for a site that has none, or
 * rises steadily as a whole. */
static uint64_t **climbing_values(const hpa_heap_growth *growth)
{
    const hpa_selection *selection = growth->selection;
    bool *is_open = HPA_NEW(growth->pool, bool, selection->symbols.count), has_any = false;
    HPA_EACH (site, growth->sites)
        is_open[site->symbol] = !hpa_rises_steadily(site->shape);
    uint64_t **values = HPA_NEW(growth->pool, uint64_t *, selection->symbols.count);
    for (size_t record = 0; record < selection->profile->records.count; record++) {
        hpa_symbol_id site =
            growth->is_climbing[record] ? site_of_record(selection, record) : HPA_NONE;
        if (site == HPA_NONE || !is_open[site] || values[site])
            continue;
        values[site] = HPA_NEW(growth->pool, uint64_t, growth->snapshots.count);
        has_any = true;
    }
    for (size_t i = 0; has_any && i < growth->snapshots.count; i++) {
        hpa_share_reader shares = hpa_read_shares(&growth->snapshots.items[i]);
        while (hpa_next_share(&shares)) {
            uint64_t *own = growth->is_climbing[shares.record]
                                ? values[site_of_record(selection, shares.record)]
                                : NULL;
            if (own)
                own[i] += shares.bytes;
        }
    }
    return values;
}

/* When rising stacks only take the place of their site's other stacks. */
static const struct {
    double least_pace; /* the others fall at this share of the rate of the rise */
    double least_tau;  /* and this steadily */
} TAKEOVER = {
    .least_pace = 0.5,
    .least_tau = 0.3,
};

/* As when requests replace the entries that a cache was loaded with: the site's others fall. */
static bool only_takes_over(const hpa_heap_growth *growth, const hpa_site_growth *part)
{
    hpa_data_point others[MOST];
    size_t count = 0;
    for (size_t i = part->since; i <= part->until; i++)
        others[count++] = (hpa_data_point){(double)growth->snapshots.items[i].time,
                                           (double)(part->whole[i] - part->values[i])};
    hpa_fitted_line line = hpa_fit_line(others, count);
    return line.slope < -part->rate * TAKEOVER.least_pace && line.tau < -TAKEOVER.least_tau;
}

static void find_rising_parts(hpa_heap_growth *growth, const hpa_climb *climbs)
{
    growth->is_climbing = hpa_climbing_records(
        growth->pool, climbs, growth->selection->profile->records.count, growth->snapshots.count);
    if (!growth->is_climbing)
        return;
    uint64_t **values = climbing_values(growth);
    const hpa_symbol_id *callers = NULL;
    HPA_EACH (site, growth->sites) {
        if (!values[site->symbol])
            continue;
        hpa_site_growth part = growth_of_site(growth, site->symbol, values[site->symbol]);
        part.whole = site->values;
        if (!hpa_rises_steadily(part.shape) || only_takes_over(growth, &part))
            continue;
        if (!callers)
            callers =
                hpa_climbing_callers(growth->pool, growth->selection, climbs, growth->is_climbing);
        part.under = callers[site->symbol];
        *site = part;
        growth->risers++;
    }
}

/* ---- All sites ---- */

static int by_shape_and_rate(const void *left, const void *right)
{
    const hpa_site_growth *a = left, *b = right;
    hpa_growth_shape first = hpa_rises_steadily(a->shape) ? HPA_SHAPE_GROWING : a->shape,
                     second = hpa_rises_steadily(b->shape) ? HPA_SHAPE_GROWING : b->shape;
    if (first != second)
        return HPA_ORDER(first, second);
    if (first <= HPA_SHAPE_UNEVEN && a->rate != b->rate)
        return HPA_ORDER(b->rate, a->rate);
    return a->highest != b->highest ? HPA_ORDER(b->highest, a->highest)
                                    : HPA_ORDER(a->symbol, b->symbol);
}

hpa_heap_growth hpa_heap_growth_of(hpa_pool *pool, const hpa_selection *selection,
                                   uint64_t least_rise)
{
    hpa_heap_growth growth = choose_snapshots(pool, selection);
    if (!hpa_has_enough_snapshots(&growth))
        return growth;

    hpa_pool *scratch = hpa_pool_new(pool);
    hpa_climb *climbs = HPA_NEW(scratch, hpa_climb, selection->profile->records.count);
    uint64_t **values = values_by_site(pool, &growth, climbs);
    if (values[HPA_SYMBOL_STARTUP])
        growth.start_up = values[HPA_SYMBOL_STARTUP][growth.snapshots.count - 1];
    for (hpa_symbol_id symbol = 0; symbol < selection->symbols.count; symbol++) {
        uint64_t rise = values[symbol] ? largest_rise(values[symbol], growth.snapshots.count) : 0;
        if (!values[symbol] || (least_rise && !rise))
            continue;
        HPA_PUSH(pool, growth.sites,
                 rise >= least_rise || hpa_is_notable_share(&growth, rise)
                     ? growth_of_site(&growth, symbol, values[symbol])
                     : (hpa_site_growth){
                         .symbol = symbol, .shape = HPA_SHAPE_LEVELLED, .values = values[symbol]});
        growth.risers += hpa_rises_steadily(HPA_LAST(growth.sites).shape);
    }
    find_rising_parts(&growth, climbs);
    hpa_pool_free(scratch);
    HPA_SORT(growth.sites, by_shape_and_rate);
    return growth;
}

bool hpa_site_rises_steadily(hpa_pool *pool, const hpa_selection *selection, hpa_symbol_id site)
{
    hpa_pool *scratch = hpa_pool_new(pool);
    hpa_heap_growth growth = choose_snapshots(scratch, selection);
    hpa_climb *climbs = HPA_NEW(scratch, hpa_climb, selection->profile->records.count);
    const uint64_t *values =
        hpa_has_enough_snapshots(&growth) ? values_by_site(scratch, &growth, climbs)[site] : NULL;
    bool rises = values && hpa_rises_steadily(growth_of_site(&growth, site, values).shape);
    hpa_pool_free(scratch);
    return rises;
}

/* ---- Where a site rises ---- */

static size_t highest_snapshot(const hpa_site_growth *site)
{
    size_t index = 0;
    while (site->values[index] < site->highest)
        index++;
    return index;
}

/* For each row, what it gained while its site rose; or else what it has at its site's highest. */
static hpa_measure measure_rises(hpa_pool *pool, const hpa_heap_growth *growth, hpa_ranked *sites,
                                 size_t count)
{
    const hpa_selection *selection = growth->selection;
    struct span {
        size_t from_plus_one, to_plus_one;
        hpa_ranked *site;
    } *spans = HPA_NEW(pool, struct span, selection->symbols.count);
    for (size_t i = 0; i < count; i++) {
        const hpa_site_growth *site = &growth->sites.items[i];
        bool rose = site->rise && site->values[site->until] > site->values[site->since];
        sites[i] = (hpa_ranked){.id = site->symbol};
        spans[site->symbol] = rose ? (struct span){site->since + 1, site->until + 1, &sites[i]}
                                   : (struct span){0, highest_snapshot(site) + 1, &sites[i]};
    }
    hpa_measure measure = {.pool = growth->pool,
                           .selection = selection,
                           .values = HPA_NEW(pool, uint64_t, selection->rows.count)};
    uint64_t *before = HPA_NEW(pool, uint64_t, selection->rows.count);
    bool is_needed[MOST + 1] = {false};
    for (size_t i = 0; i < count; i++)
        is_needed[spans[sites[i].id].from_plus_one] = is_needed[spans[sites[i].id].to_plus_one] =
            true;
    for (size_t i = 0; i < growth->snapshots.count; i++) {
        hpa_share_reader shares = hpa_read_shares(&growth->snapshots.items[i]);
        while (is_needed[i + 1] && hpa_next_share(&shares)) {
            hpa_symbol_id site = site_of_record(selection, shares.record);
            if (site == HPA_NONE || !spans[site].site
                || !hpa_growth_includes(growth, &growth->sites.items[spans[site].site - sites],
                                        shares.record))
                continue;
            if (spans[site].from_plus_one == i + 1)
                before[selection->row_of_record[shares.record]] += shares.bytes;
            if (spans[site].to_plus_one == i + 1)
                measure.values[selection->row_of_record[shares.record]] += shares.bytes;
        }
    }
    for (size_t row = 0; row < selection->rows.count; row++) {
        measure.values[row] -= HPA_MIN(before[row], measure.values[row]);
        hpa_ranked *site = spans[hpa_symbol_at(selection, &selection->rows.items[row], 0)].site;
        if (site)
            site->value += measure.values[row];
    }
    return measure;
}

hpa_measure hpa_measure_steady_rise(const hpa_heap_growth *growth)
{
    const hpa_selection *selection = growth->selection;
    hpa_ranked *gains = HPA_NEW(growth->pool, hpa_ranked, growth->risers);
    hpa_measure measure = measure_rises(growth->pool, growth, gains, growth->risers);
    measure.metric = HPA_NO_METRIC;
    measure.snapshot = &HPA_LAST(growth->snapshots);
    measure.name = HPA_RISE_BYTES;
    measure.dimension = HPA_IN_BYTES;
    measure.scale = 1;
    measure.listed = HPA_NEW(growth->pool, bool, selection->rows.count);
    /* By symbol, what is still to be shared out; so rounding loses nothing. */
    struct rest {
        uint64_t rise, gain;
    } *rests = HPA_NEW(growth->pool, struct rest, selection->symbols.count);
    for (size_t i = 0; i < growth->risers; i++) {
        rests[gains[i].id] = (struct rest){growth->sites.items[i].rise, gains[i].value};
        measure.total += growth->sites.items[i].rise;
    }
    for (size_t row = 0; row < selection->rows.count; row++) {
        struct rest *rest = &rests[hpa_symbol_at(selection, &selection->rows.items[row], 0)];
        uint64_t gain = measure.values[row];
        uint64_t share = gain == rest->gain
                             ? rest->rise
                             : (uint64_t)((double)rest->rise * hpa_ratio(gain, rest->gain));
        measure.values[row] = share = HPA_MIN(share, rest->rise);
        measure.listed[row] = share > 0;
        *rest = (struct rest){rest->rise - share, rest->gain - gain};
    }
    return measure;
}

static void count_last_blocks(hpa_pool *pool, hpa_heap_growth *growth, size_t count)
{
    hpa_site_growth **sites = HPA_NEW(pool, hpa_site_growth *, growth->selection->symbols.count);
    size_t earliest = SIZE_MAX;
    for (hpa_site_growth *site = growth->sites.items; count--; site++) {
        sites[site->symbol] = site;
        earliest = HPA_MIN(earliest, site->until);
    }
    for (size_t i = earliest; i < growth->snapshots.count; i++) {
        hpa_text rest = growth->snapshots.items[i].allocations;
        for (hpa_allocation own = {0}; hpa_next_allocation(&rest, &own);) {
            hpa_symbol_id site = site_of_record(growth->selection, own.record);
            if (site != HPA_NONE && sites[site] && sites[site]->until == i
                && hpa_growth_includes(growth, sites[site], own.record))
                sites[site]->last_blocks += own.live_blocks;
        }
    }
}

void hpa_describe_growth(hpa_heap_growth *growth, size_t count)
{
    hpa_pool *scratch = hpa_pool_new(growth->pool);
    hpa_ranked *sites = HPA_NEW(scratch, hpa_ranked, count);
    hpa_measure rises = measure_rises(scratch, growth, sites, count);
    const hpa_site_cause **causes = hpa_describe_sites(&rises, sites, count);
    for (size_t i = 0; i < count; i++)
        growth->sites.items[i].cause = causes[i];
    count_last_blocks(scratch, growth, count);
    hpa_pool_free(scratch);
}

/* ---- In words ---- */

const char *hpa_too_few_snapshots_text(hpa_pool *pool, const hpa_heap_growth *growth)
{
    const hpa_profile *profile = growth->selection->profile;
    if (!profile->snapshots.count)
        return hpa_format(pool,
                          "this %s profile has no timeline; record with %s, or give %d or more "
                          "dumps of one process",
                          profile->properties[HPA_PROPERTY_PROFILER],
                          hpa_profilers_recording(pool, HPA_SPACETIME), HPA_FEWEST_SHAPE_POINTS);
    bool is_of_dumps = hpa_is_dump_series(profile);
    const char *advice = is_of_dumps
                             ? "take more dumps while the program is under load, best eight or more"
                             : profile->format_traits.more_snapshots_advice;
    advice = advice ? advice : "record a longer run";
    return hpa_format(
        pool, "too few points to tell growth: %s%s, where it takes %d; %s",
        hpa_counted(pool, growth->snapshots.count, is_of_dumps ? "dump" : "detailed snapshot"),
        growth->skips_exit ? " before the exit" : "", HPA_FEWEST_SHAPE_POINTS, advice);
}

const char *hpa_growth_unit(const hpa_profile *profile)
{
    const char *unit = hpa_common_time_unit(profile);
    return hpa_seconds_per_unit(profile) > 0 ? "s"
           : hpa_same(unit, "i")             ? "instruction"
           : hpa_same(unit, "B")             ? "byte allocated or freed"
           : hpa_same(unit, HPA_UNIT_DUMPS)  ? "dump"
           : hpa_same(unit, "events")        ? "event"
           : unit                            ? unit
                                             : "tick";
}

double hpa_rate_per_unit(const hpa_profile *profile, double bytes_per_tick)
{
    double seconds = hpa_seconds_per_unit(profile);
    return bytes_per_tick / (hpa_time_in_units(profile, 1) * (seconds > 0 ? seconds : 1));
}

hpa_rate_words hpa_rate_in_words(hpa_pool *pool, const hpa_profile *profile, double bytes_per_tick)
{
    enum { MINUTE = 60, HOUR = 3600, MILLION = 1000000 };
    const char *per = hpa_growth_unit(profile);
    double times = 1;
    if (hpa_same(per, "s")) {
        double run = (double)(HPA_LAST(profile->snapshots).time - profile->snapshots.items->time)
                     / hpa_rate_per_unit(profile, 1);
        times = run >= 2 * HOUR ? HOUR : run >= 2 * MINUTE ? MINUTE : 1;
        per = run >= 2 * HOUR ? "hour" : run >= 2 * MINUTE ? "minute" : "second";
    } else if (hpa_same(per, "instruction")) {
        times = MILLION;
        per = "M instructions";
    } else if (hpa_same(hpa_common_time_unit(profile), "B")) {
        times = 1 << 20;
        per = "MiB allocated or freed";
    }
    double amount = fabs(hpa_rate_per_unit(profile, bytes_per_tick) * times);
    const char *text = amount < 10 && hpa_counts_bytes(profile)
                           ? hpa_format(pool, "%s B", hpa_decimal(pool, amount))
                           : hpa_amount_text(pool, profile, HPA_IN_BYTES, amount);
    return (hpa_rate_words){bytes_per_tick < 0 ? hpa_format(pool, "-%s", text) : text, per};
}

const char *hpa_rate_text(hpa_pool *pool, const hpa_profile *profile, double bytes_per_tick)
{
    hpa_rate_words rate = hpa_rate_in_words(pool, profile, bytes_per_tick);
    return hpa_format(pool, "%s per %s", rate.amount, rate.per);
}
