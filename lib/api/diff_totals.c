#include "api/diff_totals.h"

#include "analysis/diff.h"
#include "measure/selection_peak.h"
#include "model/column.h"
#include "model/mapped_memory.h"
#include "model/rss_metric.h"
#include "model/units.h"

#include <math.h>

/* A total is the sum of a column, or else one of these. */
typedef enum { COLUMN, LIVE, OWN_PEAK, MEAN, SPACETIME, OVERHEAD, PEAK_RSS, RSS_PART } total_kind;

typedef struct {
    total_kind kind;
    const char *key, *title;
    hpa_dimension dimension;
    hpa_metric metric; /* or an hpa_rss_part */
} total;

typedef struct {
    hpa_pool *pool;
    const hpa_profile *units;
    hpa_compared_totals totals;
    const hpa_measures *runs;             /* by side */
    hpa_spacetime *spacetimes[HPA_SIDES]; /* by run, once they are needed */
} comparison;

/* Returns false if the run does not record it. */
static bool count_of(hpa_pool *pool, const hpa_measure *run, total which, uint64_t *count)
{
    const hpa_selection *selection = run->selection;
    if (which.kind == OVERHEAD) {
        const hpa_snapshot *snapshot =
            run->snapshot ? run->snapshot
                          : hpa_largest_snapshot(&selection->profile->snapshots, false);
        *count = snapshot ? snapshot->extra : 0;
        return snapshot && hpa_knows(selection->profile, HPA_FACT_HAS_OVERHEAD);
    }
    if (which.kind == PEAK_RSS) {
        *count = selection->profile->facts[HPA_FACT_PEAK_RSS];
        return hpa_knows(selection->profile, HPA_FACT_PEAK_RSS);
    }
    if (which.kind == RSS_PART) {
        hpa_rss_part part = (hpa_rss_part)which.metric;
        const hpa_survey *survey =
            hpa_survey_for(&selection->profile->surveys, (hpa_rss_metric){.part = part});
        *count = survey ? survey->parts[part] : 0;
        return survey && !survey->untold;
    }
    if (which.kind == OWN_PEAK) {
        const hpa_selection_peak *own = hpa_selection_peak_of(pool, selection);
        *count = own ? own->bounds.lower : 0;
        return own && own->bounds.lower >= own->bounds.upper;
    }
    *count = which.kind == COLUMN ? selection->totals[which.metric] : run->total;
    return true;
}

static bool is_count(total which)
{
    return which.kind != MEAN && which.kind != SPACETIME;
}

/* Returns false if any run of the side lacks the total. */
static bool measure_side(const comparison *self, int side, total which, hpa_spread *spread,
                         uint64_t *count)
{
    hpa_pool *pool = self->pool;
    const hpa_measures *runs = &self->runs[side];
    double *values = HPA_NEW(pool, double, runs->count);
    for (size_t run = 0; run < runs->count; run++) {
        if (is_count(which)) {
            if (!count_of(pool, &runs->items[run], which, count))
                return false;
            values[run] = (double)*count;
            continue;
        }
        const hpa_spacetime *spacetime = &self->spacetimes[side][run];
        if (which.kind == MEAN && !(spacetime->duration > 0))
            return false;
        values[run] = spacetime->heap / (which.kind == MEAN ? spacetime->duration : 1);
    }
    *spread = hpa_spread_of(values, runs->count);
    if (runs->count > 1 && is_count(which))
        *count = (uint64_t)fmin(spread->median, 0x1.fp63);
    return true;
}

static void add_total(comparison *self, total which)
{
    hpa_diff_total entry = {.metric = which.key, .title = which.title, .is_count = is_count(which)};
    hpa_spread old, newer;
    if (!measure_side(self, HPA_OLD, which, &old, &entry.old_count)
        || !measure_side(self, HPA_NEWER, which, &newer, &entry.new_count))
        return;
    entry.unit = hpa_unit_name(self->pool, self->units, which.dimension);
    entry.old_values = hpa_run_values_of(old);
    entry.new_values = hpa_run_values_of(newer);
    entry.noise = hpa_run_noise(old, newer);
    entry.is_wall_clock = (!is_count(which) || which.dimension == HPA_IN_TIME)
                          && hpa_seconds_per_unit(self->units) > 0
                          && (old.runs == 1 || newer.runs == 1);
    HPA_PUSH(self->pool, self->totals, (hpa_compared_total){entry, which.dimension});
}

static void add_spacetime(comparison *self, const hpa_metric_info *info)
{
    hpa_pool *pool = self->pool;
    for (int side = 0; side < HPA_SIDES; side++) {
        self->spacetimes[side] = HPA_NEW(pool, hpa_spacetime, self->runs[side].count);
        for (size_t run = 0; run < self->runs[side].count; run++)
            self->spacetimes[side][run] = hpa_spacetime_under(&self->runs[side].items[run]);
    }
    add_total(self, (total){MEAN, "mean-bytes", "Mean", HPA_IN_BYTES, HPA_SPACETIME});
    add_total(self, (total){SPACETIME, info->name, info->title, info->dimension, HPA_SPACETIME});
}

/* The parts of the resident set differ by some pages in every run, so small changes are left out.
 */
static void add_rss_parts(comparison *self)
{
    enum { LEAST_CHANGE = 1 << 20, LEAST_SHARE = 20 };
    for (hpa_rss_part part = HPA_RSS_OVERHEAD; part < HPA_RSS_PARTS; part++) {
        hpa_rss_metric metric = {.part = part};
        const char *name = hpa_rss_metric_name(self->pool, metric);
        size_t count = self->totals.count;
        if (hpa_find_column(self->units, hpa_text_of(name)) == HPA_NO_METRIC)
            add_total(self, (total){RSS_PART, name, hpa_rss_metric_title(self->pool, metric),
                                    HPA_IN_BYTES, (hpa_metric)part});
        if (self->totals.count == count)
            continue;
        const hpa_diff_total *added = &HPA_LAST(self->totals).entry;
        uint64_t larger = HPA_MAX(added->old_count, added->new_count),
                 change = larger - HPA_MIN(added->old_count, added->new_count);
        self->totals.count -= change < HPA_MAX(larger / LEAST_SHARE, (uint64_t)LEAST_CHANGE);
    }
}

static const char *why_not_comparable(const comparison *self, hpa_metric metric)
{
    HPA_EACH (old, self->runs[HPA_OLD]) {
        HPA_EACH (newer, self->runs[HPA_NEWER]) {
            const char *reason = hpa_why_not_comparable(self->pool, old->selection->profile,
                                                        newer->selection->profile, metric);
            if (reason)
                return reason;
        }
    }
    return NULL;
}

const char *hpa_compared_title(const hpa_selection *selection, hpa_metric metric)
{
    return metric == HPA_PEAK_BYTES && selection->is_filtered
               ? "At the peak"
               : hpa_metric_of(selection->profile, metric)->title;
}

hpa_compared_totals hpa_compare_totals(hpa_pool *pool, const hpa_measures runs[HPA_SIDES])
{
    const hpa_selection *old = hpa_middle_measure(&runs[HPA_OLD])->selection,
                        *newer = hpa_middle_measure(&runs[HPA_NEWER])->selection;
    comparison self = {.pool = pool, .units = newer->profile, .runs = runs};
    bool is_at_snapshot = runs[HPA_NEWER].items->snapshot;
    if (is_at_snapshot)
        add_total(&self, (total){LIVE, "live-bytes", "Live", HPA_IN_BYTES, HPA_NO_METRIC});
    else if (!why_not_comparable(&self, HPA_PEAK_BYTES))
        add_total(&self,
                  (total){OWN_PEAK, HPA_OWN_PEAK_NAME, "Own peak", HPA_IN_BYTES, HPA_NO_METRIC});
    for (hpa_metric metric = 0; metric < HPA_COLUMNS && !is_at_snapshot; metric++) {
        const hpa_metric_info *info =
            hpa_metric_of((hpa_has(newer->profile, metric) ? newer : old)->profile, metric);
        if (!info->adds_up || (!hpa_has(old->profile, metric) && !hpa_has(newer->profile, metric)))
            continue;
        /* Most programs map nothing themselves. */
        if (hpa_is_mapped_metric(info->name) && !old->totals[metric] && !newer->totals[metric])
            continue;
        const char *reason = why_not_comparable(&self, metric);
        if (reason)
            HPA_PUSH(pool, self.totals,
                     (hpa_compared_total){.entry = {.metric = info->name,
                                                    .title = info->title,
                                                    .why_not_compared = reason}});
        else if (metric == HPA_SPACETIME)
            add_spacetime(&self, info);
        else
            add_total(&self, (total){COLUMN, info->name, hpa_compared_title(newer, metric),
                                     info->dimension, metric});
    }
    if (!newer->is_filtered)
        add_total(&self, (total){OVERHEAD, "extra-bytes", "Overhead", HPA_IN_BYTES, HPA_NO_METRIC});
    if (!newer->is_filtered && !is_at_snapshot)
        add_total(&self, (total){PEAK_RSS, hpa_fact_names[HPA_FACT_PEAK_RSS], "Peak RSS",
                                 HPA_IN_BYTES, HPA_NO_METRIC});
    add_rss_parts(&self);
    return self.totals;
}
