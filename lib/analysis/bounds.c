#include "analysis/bounds.h"

#include "analysis/diff.h"
#include "measure/selection_peak.h"
#include "measure/spacetime.h"
#include "measure/uncertainty.h"
#include "transform/dump_series.h"
#include "transform/peak_memo.h"

#include <math.h>

/* Massif's peak often lies a little above its largest tree, and is judged by that tree. With this
 * much of it unexplained, the tree says too little. */
enum { MOST_TREELESS_PERCENT = 10 };
enum { MOST_UNEXPLAINED_PERCENT = 2 };
enum { SMALLEST_BLOCK_BYTES = 8 };

typedef struct {
    hpa_pool *pool, *scratch;
    const hpa_part *part;
    const hpa_profile *profile;
    hpa_metric metric;
    bool is_own_peak;
    hpa_measure all; /* of the metric, on the part's unfocused selection */
    uint32_t gaps;
} survey;

static survey start_survey(hpa_pool *pool, const hpa_part *part, hpa_metric metric,
                           bool is_own_peak)
{
    hpa_pool *scratch = hpa_pool_new(pool);
    return (survey){.pool = pool,
                    .scratch = scratch,
                    .part = part,
                    .profile = part->selection->profile,
                    .metric = metric,
                    .is_own_peak = is_own_peak,
                    .all = hpa_measure_metric(scratch, part->unfocused, metric)};
}

/* ---- Groups of records ---- */

static hpa_range *column_sums(const survey *self, const hpa_measure *measure,
                              const uint32_t *groups, size_t count)
{
    uint64_t *sums = HPA_NEW(self->scratch, uint64_t, count);
    for (size_t row = 0; row < measure->selection->rows.count; row++) {
        hpa_stack_id record = measure->selection->rows.items[row].record;
        if (record != HPA_NONE && groups[record] != HPA_NONE)
            sums[groups[record]] += measure->values[row];
    }
    hpa_range *ranges = HPA_NEW(self->scratch, hpa_range, count);
    for (size_t group = 0; group < count; group++)
        ranges[group].lower = ranges[group].upper = (double)sums[group] * measure->scale;
    return ranges;
}

/* Where the blocks at a group's peak are unknown, they are at most all that it allocated. */
static hpa_range *own_peak_ranges(survey *self, const uint32_t *groups, size_t count)
{
    const hpa_own_peak *peaks = hpa_own_peaks(self->scratch, self->profile, groups, count);
    hpa_range *ranges = HPA_NEW(self->scratch, hpa_range, count);
    const hpa_range *allocated = NULL;
    if (self->metric == HPA_PEAK_BLOCKS && hpa_has(self->profile, HPA_TOTAL_BLOCKS)) {
        hpa_measure blocks =
            hpa_measure_metric(self->scratch, self->part->unfocused, HPA_TOTAL_BLOCKS);
        allocated = column_sums(self, &blocks, groups, count);
    }
    for (size_t group = 0; group < count; group++) {
        const hpa_own_peak *peak = &peaks[group];
        if (self->metric == HPA_PEAK_BYTES)
            ranges[group] = (hpa_range){(double)peak->lower,
                                        peak->upper == UINT64_MAX ? INFINITY : (double)peak->upper};
        else if (peak->has_blocks)
            ranges[group] = (hpa_range){(double)peak->blocks, (double)peak->blocks};
        else
            ranges[group] =
                (hpa_range){peak->lower > 0, allocated ? allocated[group].upper : INFINITY};
        if (ranges[group].lower < ranges[group].upper)
            self->gaps |= HPA_BIT(peak->gap);
    }
    return ranges;
}

/* A further column such as peak-mapped-bytes has each stack's share at the peak of all. At another
 * time a group may have held up to that peak, or all that it ever took if that is less. */
static void allow_for_own_peaks(survey *self, const uint32_t *groups, size_t count,
                                hpa_range *ranges)
{
    hpa_text name = hpa_text_of(hpa_metric_of(self->profile, self->metric)->name);
    if (self->metric < HPA_METRICS || !hpa_take(&name, "peak-"))
        return;
    hpa_metric total = hpa_find_column(
        self->profile, hpa_text_of(hpa_format(self->scratch, "total-%s", name.data)));
    const hpa_range *taken = NULL;
    if (total != HPA_NO_METRIC) {
        hpa_measure measure = hpa_measure_metric(self->scratch, self->part->unfocused, total);
        taken = column_sums(self, &measure, groups, count);
    }
    for (size_t group = 0; group < count; group++) {
        double most = fmin((double)self->profile->totals[self->metric],
                           taken ? taken[group].upper : INFINITY);
        if (most > ranges[group].upper) {
            ranges[group].upper = most;
            self->gaps |= HPA_BIT(HPA_GAP_SHARE_ONLY);
        }
    }
}

static hpa_range *group_ranges(survey *self, const uint32_t *groups, size_t count)
{
    if (self->is_own_peak)
        return own_peak_ranges(self, groups, count);
    hpa_range *ranges = column_sums(self, &self->all, groups, count);
    allow_for_own_peaks(self, groups, count, ranges);
    return ranges;
}

static hpa_range members_range(survey *self, hpa_membership least)
{
    return *group_ranges(self, hpa_part_as_group(self->scratch, self->part, least), 1);
}

/* ---- Incomplete stacks ---- */

static bool is_ambiguous(const hpa_part *part, hpa_stack_id record)
{
    return part->memberships[record] != HPA_OUTSIDE && part->memberships[record] != HPA_INSIDE;
}

/* Groups the records that may or may not belong. A stack that is cut short or partly nameless still
 * has a site, and its group is HPA_GAPS plus that symbol. The others are grouped by their gap. */
static uint32_t *ambiguous_groups(hpa_pool *pool, const hpa_part *part)
{
    const hpa_selection *selection = part->unfocused;
    uint32_t *groups = HPA_NEW(pool, uint32_t, selection->profile->records.count);
    for (hpa_stack_id record = 0; record < selection->profile->records.count; record++) {
        groups[record] = is_ambiguous(part, record) ? part->gaps[record] : HPA_NONE;
        if (groups[record] == HPA_GAP_DEPTH || groups[record] == HPA_GAP_NAMELESS
            || groups[record] == HPA_GAP_DROPPED_FRAMES)
            groups[record] =
                HPA_GAPS
                + hpa_symbol_at(selection, &selection->rows.items[selection->row_of_record[record]],
                                0);
    }
    return groups;
}

/* Also names the gaps that hold anything. */
static void list_ambiguous_sites(survey *self, hpa_figure *figure)
{
    const hpa_selection *selection = self->part->unfocused;
    size_t count = HPA_GAPS + selection->symbols.count;
    uint32_t gaps = self->gaps;
    const uint32_t *groups = ambiguous_groups(self->scratch, self->part);
    const hpa_range *ranges = group_ranges(self, groups, count);
    for (hpa_stack_id record = 0; record < self->profile->records.count; record++)
        if (groups[record] != HPA_NONE && ranges[groups[record]].upper > 0)
            gaps |= HPA_BIT(self->part->gaps[record]);
    for (uint32_t group = 0; group < count; group++) {
        if (ranges[group].upper == 0)
            continue;
        const hpa_symbol *symbol =
            group < HPA_GAPS ? NULL : &selection->symbols.items[group - HPA_GAPS];
        const char *site = !symbol ? "" : symbol->is_unnamed ? symbol->key : symbol->bare;
        HPA_PUSH(self->pool, figure->ambiguous_sites,
                 (hpa_ambiguous_site){site, ranges[group].lower});
    }
    self->gaps = gaps;
}

/* What a metric's total has beyond its stacks. */
static uint64_t stackless(const hpa_profile *profile, hpa_metric metric)
{
    uint64_t rest = profile->totals[metric];
    for (hpa_stack_id record = 0; record < profile->records.count; record++)
        rest -= hpa_record_value(profile, record, metric);
    return rest;
}

/* How much more any part may have, for lack of stacks. */
static double stackless_allowance(survey *self)
{
    const hpa_profile *profile = self->profile;
    hpa_metric metric = self->metric == HPA_SPACETIME ? HPA_PEAK_BYTES : self->metric;
    uint64_t rest = stackless(profile, metric);
    bool is_of_snapshot = metric == HPA_PEAK_BYTES || metric == HPA_LAST_BYTES;
    if (!rest
        || (metric == HPA_PEAK_BYTES
            && !hpa_reaches(rest, profile->totals[metric], MOST_TREELESS_PERCENT)))
        return 0;
    self->gaps |= HPA_BIT(is_of_snapshot ? HPA_GAP_NO_TREE : HPA_GAP_NO_STACK);
    if (self->metric != HPA_SPACETIME)
        return (double)rest;
    return (double)rest * hpa_spacetime_of(self->scratch, self->part->selection).duration;
}

static void add_to_possible(hpa_figure *figure, hpa_range more)
{
    figure->possible.lower += more.lower;
    figure->possible.upper += more.upper;
}

/* ---- What the profile does not cover ---- */

static void raise_upper_bounds(hpa_figure *figure, double upper, hpa_gap gap)
{
    if (upper > figure->possible.upper || isinf(upper))
        figure->gaps |= HPA_BIT(gap);
    figure->sure.upper = fmax(figure->sure.upper, upper);
    figure->possible.upper = fmax(figure->possible.upper, upper);
}

static void require_evidence(hpa_figure *figure, const hpa_coverage *coverage, bool is_at_end)
{
    uint32_t needed = HPA_BIT(HPA_SHOWS_START) | HPA_BIT(HPA_SHOWS_END)
                      | HPA_BIT(HPA_SHOWS_ALLOCATIONS) | HPA_BIT(HPA_SHOWS_CHILDREN)
                      | (is_at_end ? HPA_BIT(HPA_SHOWS_LEAKS) : 0),
             missing = needed & ~coverage->evidence;
    if (!missing)
        return;
    raise_upper_bounds(figure, INFINITY, HPA_GAP_NO_EVIDENCE);
    for (hpa_omission omission = 0; omission < HPA_OMISSION_KINDS; omission++)
        if (hpa_omits(coverage, omission) && (hpa_omission_table[omission].withdraws & missing))
            figure->omissions |= HPA_BIT(omission);
    /* What was live at the cut may have been freed since. */
    if (is_at_end && !hpa_shows(coverage, HPA_SHOWS_END))
        figure->sure.lower = figure->possible.lower = 0;
}

/* The largest process holds at least the mean of them all. It also holds its own peak, less all
 * that lies outside the stacks in question. */
static void bound_overlap(hpa_figure *figure, const hpa_profile *profile, hpa_metric metric)
{
    const hpa_coverage *coverage = &profile->coverage;
    figure->processes = coverage->merged;
    figure->gaps |= HPA_BIT(HPA_GAP_MERGED);
    figure->at_once = (hpa_range){1 / (double)coverage->merged, 1};
    if (metric != HPA_PEAK_BYTES)
        return;
    double others = fmax((double)profile->totals[metric] - figure->sure.lower, 0);
    if (figure->sure.lower > 0)
        figure->at_once.lower =
            fmin(fmax(figure->at_once.lower,
                      ((double)coverage->largest_peak - others) / figure->sure.lower),
                 1);
    if (coverage->simultaneous_peak && figure->sure.upper > 0 && !isinf(figure->sure.upper))
        figure->at_once.upper = fmin((double)coverage->simultaneous_peak / figure->sure.upper, 1);
}

void hpa_apply_coverage(hpa_figure *figure, const hpa_profile *profile, hpa_metric metric)
{
    const hpa_coverage *coverage = &profile->coverage;
    bool is_column = metric != HPA_NO_METRIC;
    hpa_metric_info info = is_column ? *hpa_metric_of(profile, metric) : (hpa_metric_info){0};
    bool is_live = is_column && info.quantity == HPA_QUANTITY_LIVE;
    require_evidence(figure, coverage, is_column && info.when == HPA_WHEN_END);
    if (hpa_omits(coverage, HPA_SPAN_TOTALS) && !is_live) {
        raise_upper_bounds(figure, INFINITY, HPA_GAP_NO_EVIDENCE);
        figure->omissions |= HPA_BIT(HPA_SPAN_TOTALS);
    }
    if (coverage->dropped_incomplete)
        raise_upper_bounds(figure, INFINITY, HPA_GAP_FILTERED);
    /* The snapshots that a span left out bound the live bytes there, and nothing else. */
    if (coverage->span_overhang && is_column && metric != HPA_SPACETIME)
        raise_upper_bounds(
            figure,
            is_live && info.dimension == HPA_IN_BYTES ? (double)coverage->span_overhang : INFINITY,
            HPA_GAP_SNAPPED);
    if (coverage->span && coverage->has_filtered_peak && !coverage->filter
        && figure->is_of_whole_heap && metric == HPA_PEAK_BYTES)
        raise_upper_bounds(figure, (double)coverage->filtered_peak, HPA_GAP_THINNED);
    if (coverage->merged > 1 && is_column && info.when == HPA_WHEN_PEAK)
        bound_overlap(figure, profile, metric);
}

hpa_figure hpa_held_at_once(hpa_figure figure)
{
    if (!figure.processes)
        return figure;
    /* The shares are ratios of whole numbers of bytes, which rounding brings back. */
    hpa_range shares = figure.at_once;
    figure.value = round(figure.value * shares.upper);
    figure.sure = (hpa_range){round(figure.sure.lower * shares.lower),
                              round(figure.sure.upper * shares.upper)};
    figure.possible = (hpa_range){round(figure.possible.lower * shares.lower),
                                  round(figure.possible.upper * shares.upper)};
    figure.processes = 0;
    return figure;
}

/* ---- Figures ---- */

hpa_figure hpa_plain_figure(hpa_measure measure, double value)
{
    return (hpa_figure){
        .value = value, .sure = {value, value}, .possible = {value, value}, .measure = measure};
}

/* The stacks that are in the part as they stand. */
static hpa_measure measure_members(const survey *self)
{
    const hpa_part *part = self->part;
    hpa_measure measure = hpa_measure_metric(self->pool, part->selection, self->metric);
    if (self->is_own_peak && self->metric == HPA_PEAK_BYTES) {
        hpa_own_peak peak = hpa_part_peak(self->scratch, part, HPA_PERHAPS_IGNORED);
        hpa_move_to_own_peak(&measure, &peak);
    }
    for (size_t row = 0; row < part->selection->rows.count; row++) {
        hpa_stack_id record = part->selection->rows.items[row].record;
        if (record != HPA_NONE && part->memberships[record] >= HPA_PERHAPS_IGNORED)
            continue;
        measure.total -= measure.values[row];
        measure.values[row] = 0;
    }
    return measure;
}

static const char *basis_of(const survey *self)
{
    const hpa_profile *profile = self->profile;
    hpa_when when = hpa_metric_of(profile, self->metric)->when;
    if (profile->format_traits.uncounted)
        return profile->format_traits.uncounted;
    if (when == HPA_WHEN_END && !hpa_shows(&profile->coverage, HPA_SHOWS_REACHABLE))
        return "Only lost blocks are judged, since reachable ones were not recorded.";
    if (when == HPA_WHEN_PEAK && profile->coverage.merged > 1)
        return "The peak of several processes lies between the largest one's peak and the sum of "
               "their peaks. The upper bound is shown.";
    if (when == HPA_WHEN_PEAK && hpa_is_dump_series(profile))
        return "The peak of a series is that of its largest dump; the heap is not known between "
               "dumps.";
    if (when == HPA_WHEN_PEAK && profile->coverage.span && !profile->coverage.is_trace)
        return "The peak of a span is that of its snapshots; the heap is not known between them.";
    if (self->part->is_whole || !profile->snapshots.count || hpa_is_event_trace(profile)
        || profile->coverage.has_converted_snapshots
        || !(self->is_own_peak || self->metric == HPA_SPACETIME))
        return NULL;
    return "The matching stacks are judged on the detailed snapshots; what they held "
           "between those is not known.";
}

static void finish_figure(const survey *self, hpa_figure *figure)
{
    double period = (double)hpa_measure_period(&self->all);
    figure->gaps = self->gaps | (period > 0 ? HPA_BIT(HPA_GAP_SAMPLED) : 0);
    figure->period = self->all.dimension == HPA_IN_BYTES ? period : fmin(period, 1);
    /* A few periods' worth of bytes can go without a sample, and those may be the smallest blocks.
     */
    if (self->all.dimension == HPA_IN_BLOCKS)
        figure->unsampled = hpa_sampling_noise(period * period, 1) / SMALLEST_BLOCK_BYTES;
    figure->precision = (double)hpa_threshold_of(&self->all) * self->all.scale;
    figure->basis = basis_of(self);
}

static hpa_figure figure_of_part(survey *self)
{
    hpa_range seen = members_range(self, HPA_PERHAPS_IGNORED);
    hpa_figure figure = {
        .value = seen.lower, .sure = seen, .possible = seen, .measure = measure_members(self)};
    if (self->part->is_ambiguous) {
        if (self->part->selection->options.ignore.count)
            figure.sure = members_range(self, HPA_INSIDE);
        hpa_range all = members_range(self, HPA_PERHAPS_MATCHED);
        /* More stacks can have fewer blocks at their peak. */
        figure.possible =
            (hpa_range){fmax(all.lower, figure.sure.lower), fmax(all.upper, figure.sure.upper)};
        list_ambiguous_sites(self, &figure);
    }
    double more = stackless_allowance(self);
    add_to_possible(&figure, (hpa_range){more, more});
    /* Blocks are known by stack only at the whole heap's peak, and a remembered peak only at the
     * nearest snapshot. Stacks that are far from the value would name the wrong cause. */
    if (self->is_own_peak
        && fabs((double)figure.measure.total - figure.value)
               > figure.value * MOST_UNEXPLAINED_PERCENT / 100)
        figure.measure.values = NULL;
    return figure;
}

hpa_figure hpa_figure_of(hpa_pool *pool, const hpa_part *part, hpa_metric metric, bool is_own_peak)
{
    survey self = start_survey(pool, part, metric, is_own_peak);
    hpa_figure figure;
    if (part->is_whole) {
        hpa_measure whole = hpa_measure_metric(pool, part->selection, metric);
        figure = hpa_plain_figure(whole, (double)whole.total * whole.scale);
        figure.is_of_whole_heap = true;
    } else {
        figure = figure_of_part(&self);
    }
    figure.variance = figure.measure.values ? hpa_total_variance(&figure.measure) : 0;
    finish_figure(&self, &figure);
    hpa_apply_coverage(&figure, self.profile, metric);
    hpa_pool_free(self.scratch);
    return figure;
}

/* ---- Each site ---- */

/* The root for a record whose site is not known, or that is not known to belong. */
static uint32_t site_group(const hpa_part *part, hpa_stack_id record)
{
    const hpa_selection *selection = part->selection;
    if (part->memberships[record] != HPA_INSIDE)
        return is_ambiguous(part, record) ? HPA_SYMBOL_ROOT : HPA_NONE;
    hpa_symbol_id site =
        hpa_symbol_at(selection, &selection->rows.items[selection->row_of_record[record]], 0);
    if (selection->symbols.items[site].kind == HPA_SYMBOL_CODE)
        return site;
    if (part->gaps[record] != HPA_NO_GAP)
        return HPA_SYMBOL_ROOT;
    /* The stack is whole, and all of it was folded or hidden. Such stacks count as one site. */
    return site == HPA_SYMBOL_STARTUP ? HPA_NONE : site;
}

/* What the nameless sites have together. They could all be one function, or any of the others. */
static hpa_range nameless_sites_range(survey *self, const uint32_t *sites)
{
    const hpa_selection *selection = self->part->selection;
    uint32_t *groups = HPA_NEW(self->scratch, uint32_t, self->profile->records.count);
    bool has_any = false;
    for (hpa_stack_id record = 0; record < self->profile->records.count; record++) {
        bool is_nameless = sites[record] != HPA_NONE && selection->options.by == HPA_BY_FUNCTION
                           && selection->symbols.items[sites[record]].is_unnamed;
        groups[record] = is_nameless ? 0 : HPA_NONE;
        has_any |= is_nameless;
    }
    hpa_range range = has_any ? *group_ranges(self, groups, 1) : (hpa_range){0};
    self->gaps |= range.upper > 0 ? HPA_BIT(HPA_GAP_NAMELESS) : 0;
    return range;
}

hpa_figure *hpa_site_figures(hpa_pool *pool, const hpa_part *part, hpa_metric metric,
                             bool is_own_peak)
{
    survey self = start_survey(pool, part, metric, is_own_peak);
    size_t count = part->selection->symbols.count;
    uint32_t *groups = HPA_NEW(self.scratch, uint32_t, self.profile->records.count);
    for (hpa_stack_id record = 0; record < self.profile->records.count; record++)
        if ((groups[record] = site_group(part, record)) == HPA_SYMBOL_ROOT)
            self.gaps |= HPA_BIT(part->gaps[record]);
    const hpa_range *ranges = group_ranges(&self, groups, count);
    double more = stackless_allowance(&self);
    hpa_measure measure = hpa_measure_metric(self.scratch, part->selection, metric);
    const double *variances = hpa_symbol_variances(&measure, false);

    hpa_figure *figures = HPA_NEW(pool, hpa_figure, count), nothing = {0};
    add_to_possible(&nothing, ranges[HPA_SYMBOL_ROOT]);
    add_to_possible(&nothing, (hpa_range){more, more});
    hpa_range nameless = nameless_sites_range(&self, groups);
    finish_figure(&self, &nothing);
    for (hpa_symbol_id site = 0; site < count; site++) {
        hpa_figure *figure = &figures[site];
        *figure = nothing;
        add_to_possible(figure, nameless);
        if (site == HPA_SYMBOL_ROOT)
            continue;
        figure->value = ranges[site].lower;
        figure->sure = ranges[site];
        if (!part->selection->symbols.items[site].is_unnamed || nameless.upper == 0)
            add_to_possible(figure, ranges[site]);
        figure->variance = variances ? variances[site] : 0;
    }
    hpa_pool_free(self.scratch);
    return figures;
}

hpa_part hpa_site_part(hpa_pool *pool, const hpa_part *part, const uint32_t *sites, uint32_t site)
{
    size_t count = part->selection->profile->records.count;
    hpa_part own = *part;
    own.memberships = HPA_NEW(pool, uint8_t, count);
    own.is_whole = own.is_ambiguous = false;
    for (hpa_stack_id record = 0; site != HPA_SYMBOL_ROOT && record < count; record++) {
        uint32_t symbol = site_group(part, record);
        own.memberships[record] =
            symbol != HPA_NONE && sites[symbol] == site ? HPA_INSIDE : HPA_OUTSIDE;
    }
    return own;
}

void hpa_remember_part_peaks(hpa_profile *profile, const hpa_part *part, bool of_each_site)
{
    hpa_pool *scratch = hpa_pool_new(profile->pool);
    for (hpa_membership least = HPA_PERHAPS_MATCHED; least <= HPA_INSIDE; least++)
        hpa_memorise_peaks(profile, hpa_part_as_group(scratch, part, least), 1);
    hpa_memorise_peaks(profile, ambiguous_groups(scratch, part),
                       HPA_GAPS + part->unfocused->symbols.count);
    if (of_each_site) {
        uint32_t *groups = HPA_NEW(scratch, uint32_t, profile->records.count);
        for (hpa_stack_id record = 0; record < profile->records.count; record++)
            groups[record] = site_group(part, record);
        hpa_memorise_peaks(profile, groups, part->selection->symbols.count);
    }
    hpa_pool_free(scratch);
}

/* ---- Growth ---- */

/* The sums of the falls and of the rises of single sites' incomplete stacks. One site's fall must
 * not hide another's rise, since only one of the two may belong to the part. */
static hpa_range ambiguous_changes(hpa_pool *pool, const hpa_figure *old, const hpa_figure *newer)
{
    hpa_pool *scratch = hpa_pool_new(pool);
    hpa_interner sites = {0};
    double *changes =
        HPA_NEW(scratch, double, old->ambiguous_sites.count + newer->ambiguous_sites.count);
    HPA_EACH (site, old->ambiguous_sites)
        changes[hpa_intern(scratch, &sites, hpa_text_of(site->site))] -= site->value;
    HPA_EACH (site, newer->ambiguous_sites)
        changes[hpa_intern(scratch, &sites, hpa_text_of(site->site))] += site->value;
    hpa_range sums = {0};
    for (size_t i = 0; i < sites.keys.count; i++)
        if (fabs(changes[i]) > 2 * fmax(old->precision, newer->precision))
            *(changes[i] < 0 ? &sums.lower : &sums.upper) += changes[i];
    hpa_pool_free(scratch);
    return sums;
}

static hpa_range difference(hpa_range old, hpa_range newer)
{
    return (hpa_range){newer.lower - old.upper, newer.upper - old.lower};
}

hpa_range hpa_growth_bounds(hpa_pool *pool, const hpa_figure *old, const hpa_figure *newer)
{
    hpa_range sure = difference(old->sure, newer->sure),
              possible = difference(old->possible, newer->possible), moved = {0};
    if (old->ambiguous_sites.count || newer->ambiguous_sites.count)
        moved = ambiguous_changes(pool, old, newer);
    return (hpa_range){fmin(sure.lower + moved.lower, possible.lower),
                       fmax(sure.upper + moved.upper, possible.upper)};
}
