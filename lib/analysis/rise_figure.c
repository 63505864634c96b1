#include "analysis/rise_figure.h"

#include "analysis/growth.h"
#include "measure/noise.h"
#include "measure/uncertainty.h"
#include "model/process_peaks.h"

#include <math.h>

/* A site has stopped rising only if it reaches no new high in this last share of the run. */
static const double QUIET_SHARE = 1.0 / 3;

/* How far a site ends above the highest that it was before that last share. */
static double late_rise_of(const hpa_heap_growth *growth, const hpa_site_growth *site,
                           const uint64_t *values)
{
    const hpa_snapshot *snapshots = growth->snapshots.items;
    double length = (double)(snapshots[site->until].time - snapshots->time);
    uint64_t highest = values[0];
    for (size_t i = 1; (double)(snapshots[i].time - snapshots->time) < length * (1 - QUIET_SHARE);
         i++)
        highest = HPA_MAX(highest, values[i]);
    return fmax((double)values[site->until] - (double)highest, 0);
}

/* Whether a site goes up at nearly every change in the last share of the run. After a partial flush
 * it does so without reaching a new high. */
static bool climbs_late(const hpa_heap_growth *growth, const hpa_site_growth *site)
{
    enum { FEWEST_RISES = 3, RISES_FOR_EACH_FALL = 4 };
    const hpa_snapshot *snapshots = growth->snapshots.items;
    double length = (double)(snapshots[site->until].time - snapshots->time);
    size_t rises = 0, falls = 0;
    for (size_t i = site->until;
         i && (double)(snapshots[i].time - snapshots->time) > length * (1 - QUIET_SHARE); i--) {
        rises += site->values[i] > site->values[i - 1];
        falls += site->values[i] < site->values[i - 1];
    }
    return rises >= HPA_MAX(FEWEST_RISES, RISES_FOR_EACH_FALL * falls);
}

/* By symbol: how much higher than in the last judged snapshot it gets in the later ones. Those are
 * left out as the program's exit, in which one site can go on rising while another is freed. */
static double *rises_after_end(const hpa_heap_growth *growth)
{
    const hpa_selection *selection = growth->selection;
    size_t count = selection->symbols.count;
    double *rises = HPA_NEW(growth->pool, double, count),
           *last = HPA_NEW(growth->pool, double, count),
           *now = HPA_NEW(growth->pool, double, count);
    HPA_EACH (snapshot, selection->profile->snapshots) {
        bool is_last = snapshot->number == HPA_LAST(growth->snapshots).number;
        if (!snapshot->detailed || snapshot->number < HPA_LAST(growth->snapshots).number)
            continue;
        memset(now, 0, count * sizeof *now);
        for (hpa_share_reader shares = hpa_read_shares(snapshot); hpa_next_share(&shares);) {
            uint32_t row = selection->row_of_record[shares.record];
            if (row != HPA_NONE)
                (is_last ? last : now)[hpa_symbol_at(selection, &selection->rows.items[row], 0)] +=
                    (double)shares.bytes;
        }
        for (size_t symbol = 0; symbol < count; symbol++)
            rises[symbol] = fmax(rises[symbol], now[symbol] - last[symbol]);
    }
    return rises;
}

/* What may be leaking beyond the steady rise. A site that still rises, or took a step late in the
 * run, counts with all that it has gained. Any other counts with its late rise. */
static double unsteady_rise_of(const hpa_heap_growth *growth)
{
    const double *later = rises_after_end(growth);
    double rise = 0;
    HPA_EACH (site, growth->sites) {
        double late = late_rise_of(growth, site, site->values),
               all = (double)site->values[site->until] - (double)site->values[0];
        bool still_rises = site->shape <= HPA_SHAPE_UNEVEN || climbs_late(growth, site)
                           || (site->shape == HPA_SHAPE_STEP && late > 0);
        rise += still_rises ? later[site->symbol] : late;
        if (still_rises && !hpa_rises_steadily(site->shape))
            rise += fmax(all, (double)site->rise);
    }
    return rise;
}

/* A process that ended before the run did shows no rise, whatever it leaked. Returns the most that
 * the selected stacks held in any one such process. */
static double most_in_ended_process(const hpa_heap_growth *growth)
{
    const hpa_selection *selection = growth->selection;
    const hpa_profile *profile = selection->profile;
    if (!profile->coverage.process_spans)
        return 0;
    hpa_map process_by_key = {0};
    uint32_t *processes = HPA_NEW(growth->pool, uint32_t, profile->records.count), count = 0;
    for (hpa_stack_id record = 0; record < profile->records.count; record++) {
        processes[record] = hpa_map_put(growth->pool, &process_by_key,
                                        hpa_process_key(growth->pool, profile, record), count);
        count += processes[record] == count;
    }
    bool *is_running = HPA_NEW(growth->pool, bool, count);
    for (hpa_share_reader shares = hpa_read_shares(&HPA_LAST(growth->snapshots));
         hpa_next_share(&shares);)
        is_running[processes[shares.record]] |= shares.bytes > 0;
    double most = 0, *held = HPA_NEW(growth->pool, double, count);
    HPA_EACH (snapshot, growth->snapshots) {
        memset(held, 0, count * sizeof *held);
        for (hpa_share_reader shares = hpa_read_shares(snapshot); hpa_next_share(&shares);)
            if (!is_running[processes[shares.record]]
                && selection->row_of_record[shares.record] != HPA_NONE)
                most = fmax(most, held[processes[shares.record]] += (double)shares.bytes);
    }
    return most;
}

/* The largest rise that sampling can hide: that of a small site, or the noise of the difference
 * between two estimates of all that the members hold. */
static double unsampled_rise_of(const hpa_heap_growth *growth, double period)
{
    double held = 0;
    HPA_EACH (site, growth->sites)
        held += (double)site->highest;
    return fmax(HPA_LEAST_VISIBLE_PERIODS * period, hpa_sampling_noise(2 * period * held, 1));
}

typedef struct {
    hpa_measure steady;
    double unsteady, ended, unsampled; /* what may come on top of that */
} rise;

/* Sites are followed over the records of these memberships only, so that a rise under one caller
 * is not lost in what the site holds for others. */
static rise rise_of_members(hpa_pool *pool, const hpa_part *part, const hpa_selection *selection,
                            uint32_t memberships)
{
    size_t count = selection->profile->records.count;
    hpa_selection members = *selection;
    members.is_filtered = !part->is_whole;
    members.row_of_record = HPA_NEW(pool, uint32_t, count);
    for (hpa_stack_id record = 0; record < count; record++)
        members.row_of_record[record] = memberships & HPA_BIT(part->memberships[record])
                                            ? selection->row_of_record[record]
                                            : HPA_NONE;
    hpa_heap_growth growth = hpa_heap_growth_of(pool, &members, 1);
    if (!hpa_has_enough_snapshots(&growth))
        hpa_fail(pool, HPA_UNSUPPORTED, "%s", hpa_too_few_snapshots_text(pool, &growth));
    double period = (double)hpa_sampling_period(selection->profile, HPA_END_BYTES);
    rise result = {hpa_measure_steady_rise(&growth), unsteady_rise_of(&growth),
                   most_in_ended_process(&growth), unsampled_rise_of(&growth, period)};
    result.steady.selection = selection;
    return result;
}

hpa_figure hpa_rise_figure(hpa_pool *pool, const hpa_part *part)
{
    const hpa_profile *profile = part->selection->profile;
    rise seen = rise_of_members(pool, part, part->selection,
                                HPA_BIT(HPA_INSIDE) | HPA_BIT(HPA_PERHAPS_IGNORED));
    hpa_figure figure = hpa_plain_figure(seen.steady, (double)seen.steady.total);
    if (part->is_ambiguous) {
        rise sure = rise_of_members(pool, part, part->selection, HPA_BIT(HPA_INSIDE)),
             more = rise_of_members(pool, part, part->unfocused, HPA_BIT(HPA_PERHAPS_MATCHED));
        figure.sure.lower = fmin(figure.value, (double)sure.steady.total);
        figure.possible.upper = fmax(figure.value, (double)sure.steady.total)
                                + (double)more.steady.total + more.unsteady + more.ended;
        for (hpa_stack_id record = 0; record < profile->records.count; record++)
            if (part->memberships[record] != HPA_OUTSIDE && part->memberships[record] != HPA_INSIDE)
                figure.gaps |= HPA_BIT(part->gaps[record]);
    }
    /* Like incomplete stacks, these may or may not count, so a growth compares how they changed. */
    figure.possible.lower += seen.unsteady;
    figure.possible.upper += seen.unsteady;
    figure.gaps |= seen.unsteady > 0 ? HPA_BIT(HPA_GAP_RISING) : 0;
    figure.sure.upper += seen.ended;
    figure.possible.upper += seen.ended;
    figure.gaps |= seen.ended > 0 ? HPA_BIT(HPA_GAP_ENDED_EARLY) : 0;
    figure.variance = hpa_total_variance(&seen.steady);
    figure.period = (double)hpa_sampling_period(profile, HPA_END_BYTES);
    figure.unsampled = seen.unsampled;
    figure.gaps |= figure.period > 0 ? HPA_BIT(HPA_GAP_SAMPLED) : 0;
    figure.basis =
        "The steady rise adds up the sites that `growth` calls \"growing\" or \"sawtooth\".";
    hpa_apply_coverage(&figure, profile, HPA_NO_METRIC);
    return figure;
}
