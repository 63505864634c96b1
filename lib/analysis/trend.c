/*
 * Each site is searched on its own, since a change that is clear in one site can drown in the noise
 * of the total, or overlap another site's. A site's shift counts only if the total moved with it:
 * otherwise memory has just changed hands. The total is searched too, for what many sites share.
 */
#include "analysis/trend.h"

#include "analysis/changes.h"
#include "model/units.h"

#include <math.h>

enum { LEAST_BYTES = 256, LEAST_BLOCKS = 8, LEVEL_BUILDS = 10 };

/* When a shift of the total counts. */
static const struct {
    double least_errors;   /* it is this many times its standard error */
    double most_explained; /* if the sites' own shifts explain this share of it, it is theirs */
} TOTAL_SHIFT = {.least_errors = 4, .most_explained = 0.5};

typedef struct {
    hpa_shift shift;
    uint32_t site;
    bool is_grouped;
} site_shift;

/* The search through one metric. */
typedef struct {
    hpa_pool *pool, *scratch;
    hpa_trend *trend;
    size_t metric, count;
    const double *totals;
    double *least, *values, *deviations; /* by build; the last two are of the series in hand */
    HPA_VEC(site_shift) shifts;          /* the largest first */
} search;

static hpa_shifts search_values(const search *self, const double *values, size_t siblings)
{
    /* A site's sampling variance is taken to be its share of the total's. */
    for (size_t i = 0; i < self->count; i++)
        self->deviations[i] = sqrt(self->trend->history->builds.items[i].variances[self->metric]
                                   * values[i] / fmax(self->totals[i], 1));
    return hpa_shifts_of(
        self->scratch,
        &(hpa_build_series){values, self->count, self->least, self->deviations, siblings},
        &self->trend->has_flips[self->metric]);
}

static int by_size(const void *left, const void *right)
{
    const site_shift *a = left, *b = right;
    if (fabs(a->shift.size) != fabs(b->shift.size))
        return HPA_ORDER(fabs(b->shift.size), fabs(a->shift.size));
    return a->site != b->site ? HPA_ORDER(a->site, b->site)
                              : HPA_ORDER(a->shift.first, b->shift.first);
}

static void search_sites(search *self)
{
    const hpa_history *history = self->trend->history;
    double least = INFINITY;
    for (size_t i = 0; i < self->count; i++)
        least = fmin(least, self->least[i]);
    hpa_ids large = {0};
    for (uint32_t site = 0; site < history->sites.count; site++)
        if ((double)history->sites.items[site].values[self->metric].highest >= least)
            HPA_PUSH(self->scratch, large, site);
    HPA_EACH (site, large) {
        hpa_unpack_series(history, &history->sites.items[*site].values[self->metric], self->values);
        hpa_shifts shifts = search_values(self, self->values, large.count + 1);
        if (self->trend->has_flips[self->metric] && !self->trend->flipping_sites[self->metric])
            self->trend->flipping_sites[self->metric] = history->sites.items[*site].shown;
        HPA_EACH (shift, shifts)
            HPA_PUSH(self->scratch, self->shifts, (site_shift){*shift, *site, false});
    }
    HPA_SORT(self->shifts, by_size);
}

/* By how many builds noise blurs the ends of a drift, or of a step that barely stands out. */
static double blur_of(const hpa_shift *shift)
{
    return (double)(shift->last - shift->first + 8) * 2 * shift->error / fabs(shift->size);
}

static bool coincide(const hpa_shift *a, const hpa_shift *b)
{
    double blur = blur_of(a) + blur_of(b);
    return fabs((double)a->first - (double)b->first) <= blur
           && fabs((double)a->last - (double)b->last) <= blur;
}

/* The total at a build, without what the sites' shifts at other times have added to it. */
static double total_apart_from_others(const search *self, const hpa_shift *shift, size_t build)
{
    double total = self->totals[build];
    HPA_EACH (other, self->shifts)
        if (!coincide(&other->shift, shift))
            total -= other->shift.size
                     * (hpa_progress_of(&other->shift, build)
                        - hpa_progress_of(&other->shift, shift->first - 1));
    return total;
}

/* How many builds on either side of a shift give its levels: one if the total has no noise. */
static size_t level_builds(const search *self, const hpa_shift *shift)
{
    return self->trend->metrics.items[self->metric].noise > self->least[shift->first - 1] / 20
               ? LEVEL_BUILDS
               : 1;
}

/* What the total did over the same builds, with its standard error. Sets the level before. */
static hpa_shift shift_of_total(const search *self, const hpa_shift *shift, double *level)
{
    size_t before = HPA_MIN(shift->first, level_builds(self, shift)),
           after = HPA_MIN(self->count - shift->last, level_builds(self, shift));
    double earlier = 0, later = 0;
    for (size_t i = 0; i < before; i++)
        earlier += total_apart_from_others(self, shift, shift->first - 1 - i) / (double)before;
    for (size_t i = 0; i < after; i++)
        later += total_apart_from_others(self, shift, shift->last + i) / (double)after;
    *level = earlier;
    return (hpa_shift){shift->first, shift->last, later - earlier,
                       self->trend->metrics.items[self->metric].noise
                           * sqrt(1 / (double)before + 1 / (double)after)};
}

/* Makes one change of the sites that shift together with `main`, unless they cancel out. */
static void add_group(search *self, site_shift *main)
{
    hpa_ids other_sites = {0};
    hpa_trend_change change = {.metric = self->metric, .site = HPA_NONE};
    hpa_shift total = shift_of_total(self, &main->shift, &change.before);
    double sum = 0, sum_error = 0;
    HPA_EACH (other, self->shifts) {
        if (!other->is_grouped && coincide(&other->shift, &main->shift)) {
            sum += other->shift.size;
            sum_error = hypot(sum_error, other->shift.error);
        }
    }
    /* The sites give the sharper figure, where the total agrees with them. */
    bool agrees = fabs(total.size - sum) <= 3 * total.error + fabs(sum) / 50;
    change.shift = agrees ? (hpa_shift){total.first, total.last, sum, sum_error} : total;
    HPA_EACH (other, self->shifts) {
        if (other->is_grouped || !coincide(&other->shift, &main->shift))
            continue;
        other->is_grouped = true;
        if (other->shift.size * change.shift.size <= 0)
            continue;
        if (change.site == HPA_NONE) {
            change.site = other->site;
            change.site_size = other->shift.size;
        } else {
            HPA_PUSH(self->pool, other_sites, other->site);
        }
    }
    /* What is left of sites that cancel out must stand out from the noise again. */
    bool stands_out = hpa_reaches_least_size(change.shift.size, self->least[total.first - 1])
                      && fabs(change.shift.size) >= TOTAL_SHIFT.least_errors * change.shift.error;
    change.other_sites = other_sites.items;
    change.other_site_count = other_sites.count;
    if (change.site != HPA_NONE && stands_out)
        HPA_PUSH(self->pool, self->trend->changes, change);
}

/* How much the changes found so far move the total during a shift, or just beside it. */
static double explained_part(const search *self, const hpa_shift *shift)
{
    size_t slack = level_builds(self, shift) > 1 ? 3 : 0;
    double part = 0;
    HPA_EACH (change, self->trend->changes) {
        if (change->metric != self->metric)
            continue;
        double during =
            hpa_progress_of(&change->shift, shift->last + slack)
            - hpa_progress_of(&change->shift, shift->first - 1 - HPA_MIN(slack, shift->first - 1));
        /* The total's search may cut one drift into several steps. */
        part +=
            change->shift.size * (during > 0 && change->shift.size * shift->size > 0 ? 1 : during);
    }
    return part / shift->size;
}

/* The site whose level moves most with the total's. */
static void blame_largest_mover(const search *self, hpa_trend_change *change)
{
    const hpa_history *history = self->trend->history;
    const hpa_shift *shift = &change->shift;
    size_t before = HPA_MIN(shift->first, level_builds(self, shift)),
           after = HPA_MIN(self->count - shift->last, level_builds(self, shift));
    for (uint32_t site = 0; site < history->sites.count; site++) {
        hpa_unpack_series(history, &history->sites.items[site].values[self->metric], self->values);
        double size = 0;
        for (size_t i = 0; i < before; i++)
            size -= self->values[shift->first - 1 - i] / (double)before;
        for (size_t i = 0; i < after; i++)
            size += self->values[shift->last + i] / (double)after;
        if (size / shift->size <= change->site_size / shift->size)
            continue;
        change->site = site;
        change->site_size = size;
    }
}

static void search_total(search *self)
{
    hpa_shifts shifts = search_values(self, self->totals, self->trend->history->metric_count);
    HPA_VEC(hpa_trend_change) found = {0};
    HPA_EACH (shift, shifts) {
        if (explained_part(self, shift) >= TOTAL_SHIFT.most_explained)
            continue;
        hpa_trend_change change = {.metric = self->metric, .shift = *shift, .site = HPA_NONE};
        shift_of_total(self, shift, &change.before);
        blame_largest_mover(self, &change);
        HPA_PUSH(self->scratch, found, change);
    }
    HPA_EACH (change, found)
        HPA_PUSH(self->pool, self->trend->changes, *change);
}

/* Noise is measured once the sites' shifts are taken out, which in a short history are many. */
static double noise_of_total(const search *self)
{
    const hpa_history *history = self->trend->history;
    memcpy(self->deviations, self->totals, self->count * sizeof *self->totals);
    double sampling = 0;
    HPA_EACH (own, self->shifts) {
        for (size_t i = 0; i < self->count; i++)
            self->deviations[i] -= round(own->shift.size * hpa_progress_of(&own->shift, i));
    }
    HPA_EACH (build, history->builds)
        sampling += build->variances[self->metric] / (double)self->count;
    return fmax(sqrt(sampling),
                fmin(hpa_noise_between_builds(self->scratch, self->deviations, self->count),
                     hpa_noise_between_builds(self->scratch, self->totals, self->count)));
}

static void search_metric(hpa_pool *pool, hpa_trend *trend, size_t metric)
{
    const hpa_history *history = trend->history;
    size_t count = history->builds.count;
    hpa_pool *scratch = hpa_pool_new(pool);
    double *totals = HPA_NEW(pool, double, count);
    const hpa_metric_info *info = hpa_metric_of(history->units, history->metrics[metric]);
    search self = {pool,
                   scratch,
                   trend,
                   metric,
                   count,
                   totals,
                   HPA_NEW(scratch, double, count),
                   HPA_NEW(scratch, double, count),
                   HPA_NEW(scratch, double, count),
                   {0}};
    bool counts_blocks = info->dimension == HPA_IN_BLOCKS;
    for (size_t i = 0; i < count; i++) {
        const hpa_build_totals *build = &history->builds.items[i];
        totals[i] = build->totals[metric];
        /* A library's start-up pool would hide a small leak. */
        self.least[i] =
            fmax((build->totals[metric] - build->start_up[metric]) * trend->threshold / 100,
                 trend->threshold == 0 ? 1
                 : counts_blocks       ? LEAST_BLOCKS
                                       : LEAST_BYTES);
    }
    search_sites(&self);
    trend->dimensions[metric] = info->dimension;
    trend->metrics.items[metric] =
        (hpa_trend_metric){info->name, hpa_unit_name(pool, history->units, info->dimension), totals,
                           noise_of_total(&self)};
    HPA_EACH (shift, self.shifts)
        if (!shift->is_grouped)
            add_group(&self, shift);
    search_total(&self);
    hpa_pool_free(scratch);
}

static int by_build(const void *left, const void *right)
{
    const hpa_trend_change *a = left, *b = right;
    return a->shift.first != b->shift.first ? HPA_ORDER(a->shift.first, b->shift.first)
           : a->metric != b->metric         ? HPA_ORDER(a->metric, b->metric)
           : a->shift.last != b->shift.last ? HPA_ORDER(a->shift.last, b->shift.last)
                                            : HPA_ORDER(a->site, b->site);
}

static void list_history(hpa_trend *trend)
{
    hpa_pool *pool = trend->pool;
    const hpa_history *history = trend->history;
    HPA_EACH (build, history->builds) {
        HPA_VEC(hpa_trend_label) labels = {0};
        HPA_EACH (label, build->labels)
            HPA_PUSH(pool, labels, (hpa_trend_label){label->key, label->value});
        HPA_PUSH(pool, trend->builds, (hpa_trend_build){build->name, labels.items, labels.count});
    }
    HPA_EACH (site, history->sites) {
        hpa_trend_site entry = {.name = site->name, .short_name = site->shown};
        for (size_t metric = 0; metric < history->metric_count; metric++)
            entry.highest[metric] = site->values[metric].highest;
        HPA_PUSH(pool, trend->sites, entry);
    }
    trend->renames.items = history->renamings.items;
    trend->renames.count = history->renamings.count;
}

hpa_trend hpa_trend_of(hpa_pool *pool, hpa_history *history, double threshold)
{
    hpa_trend trend = {.pool = pool,
                       .history = history,
                       .is_finished = true,
                       .threshold = threshold,
                       .units = history->units,
                       .has_chosen_metric = history->chosen_metric != NULL};
    list_history(&trend);
    for (size_t metric = 0; metric < history->metric_count; metric++) {
        HPA_PUSH(pool, trend.metrics, (hpa_trend_metric){0});
        if (history->metrics[metric] != HPA_NO_METRIC)
            search_metric(pool, &trend, metric);
    }
    HPA_SORT(trend.changes, by_build);
    return trend;
}

/* ---- The line and the callers ---- */

static const char *kept_text(hpa_pool *pool, const char *text)
{
    return text ? hpa_copy(pool, hpa_text_of(text)) : NULL;
}

/* A copy that outlives the selections. */
static const hpa_site_cause *kept_cause(hpa_pool *pool, const hpa_site_cause *cause)
{
    hpa_site_cause *kept = HPA_NEW(pool, hpa_site_cause, 1);
    *kept = (hpa_site_cause){.file = kept_text(pool, cause->file),
                             .module = kept_text(pool, cause->module),
                             .line = cause->line,
                             .lines = cause->lines,
                             .caller = kept_text(pool, cause->caller),
                             .callers = cause->callers,
                             .called_from = kept_text(pool, cause->called_from),
                             .through = kept_text(pool, cause->through)};
    return kept;
}

void hpa_explain_change(const hpa_history *history, hpa_trend_change *change,
                        const hpa_selection *before, const hpa_selection *after)
{
    if (change->site == HPA_NONE)
        return;
    hpa_symbol_id symbols[HPA_SIDES] = {
        hpa_symbol_in_build(history, change->site, change->shift.first - 1),
        hpa_symbol_in_build(history, change->site, change->shift.last)};
    int side = symbols[HPA_NEWER] ? HPA_NEWER : HPA_OLD;
    const hpa_selection *selection = side == HPA_NEWER ? after : before;
    change->name = history->sites.items[change->site].name;
    change->short_name = history->sites.items[change->site].shown;
    if (!symbols[side] || symbols[side] >= selection->symbols.count)
        return;
    change->name = kept_text(history->pool, selection->symbols.items[symbols[side]].name);
    change->short_name = kept_text(history->pool, hpa_plain_name(selection, symbols[side]));

    hpa_pool *scratch = hpa_pool_new(history->pool);
    hpa_metric metric = history->metrics[change->metric];
    hpa_measure old = hpa_measure_metric(scratch, before, metric),
                newer = hpa_measure_metric(scratch, after, metric);
    hpa_diff diff = hpa_diff_of_pair(&old, &newer, &(hpa_matchings){.pool = scratch});
    uint32_t function = diff.function_of_symbol[side][symbols[side]];
    change->cause =
        kept_cause(history->pool, *hpa_describe_changes(&diff, &(hpa_ids){&function, 1, 1}));
    hpa_pool_free(scratch);
}
