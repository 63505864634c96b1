#include "analysis/rise_figure.h"

#include "analysis/growth.h"
#include "measure/noise.h"
#include "measure/uncertainty.h"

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

/* What the sites that are no steady risers may be leaking. One that still rises, or took a step
 * late in the run, counts with all that it has gained. Any other counts with its late rise. */
static double unsteady_rise_of(const hpa_heap_growth *growth)
{
    double rise = 0;
    HPA_EACH (site, growth->sites) {
        if (hpa_rises_steadily(site->shape))
            continue;
        double late = late_rise_of(growth, site, site->values),
               all = (double)site->values[site->until] - (double)site->values[0];
        bool still_rises =
            site->shape <= HPA_SHAPE_UNEVEN || (site->shape == HPA_SHAPE_STEP && late > 0);
        rise += still_rises ? fmax(all, (double)site->rise) : late;
    }
    return rise;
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
    double unsteady, unsampled; /* what may come on top of that */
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
                   unsampled_rise_of(&growth, period)};
    result.steady.selection = selection;
    return result;
}

hpa_figure hpa_rise_figure(hpa_pool *pool, const hpa_part *part)
{
    const hpa_profile *profile = part->selection->profile;
    rise seen = rise_of_members(pool, part, part->selection,
                                HPA_BIT(HPA_INSIDE) | HPA_BIT(HPA_PERHAPS_IGNORED));
    hpa_figure figure = hpa_plain_figure(seen.steady, (double)seen.steady.total);
    if (part->has_doubt) {
        rise sure = rise_of_members(pool, part, part->selection, HPA_BIT(HPA_INSIDE)),
             more = rise_of_members(pool, part, part->unfocused, HPA_BIT(HPA_PERHAPS_MATCHED));
        figure.sure.lower = fmin(figure.value, (double)sure.steady.total);
        figure.possible.upper = fmax(figure.value, (double)sure.steady.total)
                                + (double)more.steady.total + more.unsteady;
        for (hpa_stack_id record = 0; record < profile->records.count; record++)
            if (part->memberships[record] != HPA_OUTSIDE && part->memberships[record] != HPA_INSIDE)
                figure.gaps |= HPA_BIT(part->gaps[record]);
    }
    /* Like incomplete stacks, these may or may not count, so a growth compares how they changed. */
    figure.possible.lower += seen.unsteady;
    figure.possible.upper += seen.unsteady;
    figure.gaps |= seen.unsteady > 0 ? HPA_BIT(HPA_GAP_RISING) : 0;
    figure.variance = hpa_total_variance(&seen.steady);
    figure.period = (double)hpa_sampling_period(profile, HPA_END_BYTES);
    figure.unsampled = seen.unsampled;
    figure.gaps |= figure.period > 0 ? HPA_BIT(HPA_GAP_SAMPLED) : 0;
    figure.basis = "The steady rise is that of the sites that `growth` calls growing or sawtooth.";
    hpa_apply_coverage(&figure, profile, HPA_NO_METRIC);
    return figure;
}
