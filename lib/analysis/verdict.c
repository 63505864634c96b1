#include "analysis/verdict.h"

#include "analysis/matching.h"
#include "base/option_name.h"
#include "base/pattern.h"
#include "transform/frame_pattern.h"

#include <math.h>

typedef struct {
    hpa_pool *pool;
    const hpa_budget *budget;
    hpa_selections runs[HPA_SIDES]; /* the old side has none unless it compares */
    hpa_part *parts[HPA_SIDES];
    hpa_figure *figures[HPA_SIDES];
    double *values; /* room for one of each run */
    size_t tests;   /* how many figures are held to the budget */
} trial;

/* ---- The rule ---- */

/* Of the number at `offset` in each run's figure. */
static hpa_spread spread_over_runs(const trial *self, const hpa_figure *figures, size_t runs,
                                   size_t offset)
{
    for (size_t run = 0; run < runs; run++)
        memcpy(&self->values[run], (const char *)&figures[run] + offset, sizeof(double));
    return hpa_spread_of(self->values, runs);
}

/* The middle run's, with the median of each number. Bounds stay bounds under a median. */
static hpa_figure typical_figure(const trial *self, int side, hpa_spread *spread)
{
    static const size_t NUMBERS[] = {
        offsetof(hpa_figure, value),          offsetof(hpa_figure, variance),
        offsetof(hpa_figure, sure.lower),     offsetof(hpa_figure, sure.upper),
        offsetof(hpa_figure, possible.lower), offsetof(hpa_figure, possible.upper)};
    const hpa_figure *figures = self->figures[side];
    size_t runs = self->runs[side].count;
    *spread = spread_over_runs(self, figures, runs, offsetof(hpa_figure, value));
    for (size_t run = 0; run < runs; run++)
        self->values[run] = figures[run].value;
    hpa_figure typical = figures[hpa_middle_run(self->values, runs)];
    for (size_t i = 0; runs > 1 && i < HPA_COUNT(NUMBERS); i++) {
        hpa_spread own = spread_over_runs(self, figures, runs, NUMBERS[i]);
        /* One run that lacks a bound takes it from all. */
        double median = isinf(own.most) ? own.most : own.median;
        memcpy((char *)&typical + NUMBERS[i], &median, sizeof median);
    }
    for (size_t run = 0; run < runs; run++)
        typical.gaps |= figures[run].gaps;
    typical.variance = hpa_median_variance(typical.variance, runs);
    return typical;
}

static double allowed_growth(const hpa_budget *budget, double old)
{
    /* In millionths of a percent, since 0.1 has no exact binary form. */
    return fmax((double)budget->amount,
                budget->percent > 0 ? old * round(budget->percent * 1e6) / 1e8 : 0);
}

static hpa_result result_of(hpa_range bounds, hpa_range limit)
{
    return bounds.lower > limit.upper    ? HPA_EXCEEDED
           : bounds.upper <= limit.lower ? HPA_KEPT
                                         : HPA_UNDECIDED;
}

static void decide_size(const trial *self, const hpa_figure *figure, hpa_verdict *verdict)
{
    double noise = hpa_sampling_noise(figure->variance, self->tests);
    /* A few periods' worth of small blocks can go without any sample. */
    double unsampled =
        hpa_sampling_noise(figure->variance + figure->period * figure->period, self->tests);
    hpa_range bounds = hpa_bounds_of(figure);
    verdict->limit = (double)self->budget->amount;
    verdict->bounds = (hpa_range){fmax(bounds.lower - noise, 0), bounds.upper + unsampled};
    verdict->noise = fmax(noise, hpa_run_noise((hpa_spread){0}, verdict->values[HPA_NEWER]));
    verdict->result = result_of(verdict->bounds, (hpa_range){verdict->limit, verdict->limit});
}

static void decide_growth(const trial *self, const hpa_figure *old, const hpa_figure *newer,
                          hpa_verdict *verdict)
{
    double noise = hpa_sampling_noise(old->variance + newer->variance, self->tests),
           change = newer->value - old->value;
    hpa_range growth = hpa_growth_bounds(self->pool, old, newer);
    /* A change that sampling alone explains counts as none, or no unchanged program could pass. */
    if (change <= noise && noise > 0)
        growth = (hpa_range){growth.lower - noise, growth.upper - fmax(change, 0)};
    else
        growth = (hpa_range){growth.lower - noise, growth.upper + noise};
    hpa_range base = hpa_bounds_of(old);
    verdict->limit = old->value + allowed_growth(self->budget, old->value);
    verdict->bounds = (hpa_range){fmax(old->value + growth.lower, 0), old->value + growth.upper};
    verdict->noise =
        fmax(noise, hpa_run_noise(verdict->values[HPA_OLD], verdict->values[HPA_NEWER]));
    verdict->gaps |= old->gaps;
    verdict->result = result_of(growth, (hpa_range){allowed_growth(self->budget, base.lower),
                                                    allowed_growth(self->budget, base.upper)});
}

/* A sum of peaks is an upper bound, and the largest of them is at least their mean. Against
 * another sum it is compared as it stands. */
static void allow_for_merging(const trial *self, hpa_figure *old)
{
    const hpa_profile *profile = self->runs[HPA_OLD].items[0]->profile;
    hpa_metric metric = hpa_budget_metric(self->pool, self->budget, profile);
    double inputs = (double)profile->coverage.merged;
    if (inputs < 2 || self->runs[HPA_NEWER].items[0]->profile->coverage.merged > 1
        || metric == HPA_NO_METRIC || hpa_metric_of(profile, metric)->when != HPA_WHEN_PEAK)
        return;
    old->sure.lower /= inputs;
    old->possible.lower /= inputs;
    old->gaps |= HPA_BIT(HPA_GAP_MERGED);
}

/* On the trial's present `figures`. */
static hpa_verdict decide(const trial *self)
{
    hpa_verdict verdict = {.budget = *self->budget, .has_baseline = self->runs[HPA_OLD].count};
    hpa_figure newer = typical_figure(self, HPA_NEWER, &verdict.values[HPA_NEWER]), old = {0};
    if (verdict.has_baseline)
        old = typical_figure(self, HPA_OLD, &verdict.values[HPA_OLD]);
    verdict.gaps = newer.gaps;
    verdict.basis = newer.basis || !self->budget->is_growth ? newer.basis : old.basis;
    if (self->budget->is_growth) {
        allow_for_merging(self, &old);
        decide_growth(self, &old, &newer, &verdict);
    } else {
        decide_size(self, &newer, &verdict);
    }
    return verdict;
}

/* ---- A budget for each site ---- */

/* The sites of all runs, under the first new run's symbols and then by their keys. */
typedef struct {
    hpa_strings names;
    uint32_t **sites[HPA_SIDES];     /* by run, then by symbol */
    hpa_figure **figures[HPA_SIDES]; /* by run, then by site */
} site_table;

static uint32_t *number_sites(const trial *self, const hpa_selection *selection, site_table *table,
                              hpa_interner *others)
{
    const hpa_selection *first = self->runs[HPA_NEWER].items[0];
    uint32_t *sites = hpa_symbols_in(self->pool, first, selection);
    for (hpa_symbol_id id = 0; id < selection->symbols.count; id++) {
        if (sites[id] != HPA_NONE)
            continue;
        sites[id] = (uint32_t)first->symbols.count
                    + hpa_intern(self->pool, others, hpa_text_of(selection->symbols.items[id].key));
        if (sites[id] == table->names.count)
            HPA_PUSH(self->pool, table->names, hpa_plain_name(selection, id));
    }
    return sites;
}

static void add_figure(hpa_figure *sum, const hpa_figure *more)
{
    sum->value += more->value;
    sum->variance += more->variance;
    sum->sure = (hpa_range){sum->sure.lower + more->sure.lower, sum->sure.upper + more->sure.upper};
    sum->possible =
        (hpa_range){sum->possible.lower + more->sure.lower, sum->possible.upper + more->sure.upper};
}

static hpa_figure *figures_by_site(const trial *self, const hpa_part *part, const uint32_t *sites,
                                   size_t count)
{
    const hpa_selection *selection = part->selection;
    const hpa_figure *own = hpa_site_figures(
        self->pool, part, hpa_budget_metric(self->pool, self->budget, selection->profile),
        hpa_is_own_peak_budget(self->budget));
    hpa_figure *figures = HPA_NEW(self->pool, hpa_figure, count);
    for (size_t site = 0; site < count; site++)
        figures[site] = own[HPA_SYMBOL_ROOT];
    for (hpa_symbol_id id = HPA_SYMBOL_ROOT + 1; id < selection->symbols.count; id++)
        add_figure(&figures[sites[id]], &own[id]);
    return figures;
}

static site_table tabulate_sites(const trial *self)
{
    site_table table = {0};
    const hpa_selection *first = self->runs[HPA_NEWER].items[0];
    HPA_PUSH(self->pool, table.names, NULL);
    for (hpa_symbol_id id = HPA_SYMBOL_ROOT + 1; id < first->symbols.count; id++)
        HPA_PUSH(self->pool, table.names, hpa_plain_name(first, id));
    hpa_interner others = {0};
    for (int side = HPA_NEWER; side >= HPA_OLD; side--) {
        table.sites[side] = HPA_NEW(self->pool, uint32_t *, self->runs[side].count);
        for (size_t run = 0; run < self->runs[side].count; run++)
            table.sites[side][run] =
                number_sites(self, self->runs[side].items[run], &table, &others);
    }
    for (int side = 0; side < HPA_SIDES; side++) {
        table.figures[side] = HPA_NEW(self->pool, hpa_figure *, self->runs[side].count);
        for (size_t run = 0; run < self->runs[side].count; run++)
            table.figures[side][run] = figures_by_site(self, &self->parts[side][run],
                                                       table.sites[side][run], table.names.count);
    }
    return table;
}

static hpa_verdict decide_site(const trial *self, const site_table *table, uint32_t site)
{
    for (int side = 0; side < HPA_SIDES; side++)
        for (size_t run = 0; run < self->runs[side].count; run++)
            self->figures[side][run] = table->figures[side][run][site];
    return decide(self);
}

static bool is_worse(const hpa_verdict *a, const hpa_verdict *b)
{
    if (a->result != b->result)
        return a->result > b->result;
    /* A site that holds nothing is the last resort. */
    if ((a->values[HPA_NEWER].median > 0) != (b->values[HPA_NEWER].median > 0))
        return a->values[HPA_NEWER].median > 0;
    return a->values[HPA_NEWER].median - a->limit > b->values[HPA_NEWER].median - b->limit;
}

/* Leaves the worst site's stacks in the trial's figures. */
static hpa_verdict judge_each_site(trial *self)
{
    site_table table = tabulate_sites(self);
    for (uint32_t site = 0; site < table.names.count; site++)
        self->tests += table.figures[HPA_NEWER][0][site].value > 0;
    uint32_t worst_site = HPA_SYMBOL_ROOT;
    hpa_verdict worst = decide_site(self, &table, worst_site);
    hpa_ids exceeded = {0};
    for (uint32_t site = worst_site + 1; site < table.names.count; site++) {
        hpa_verdict verdict = decide_site(self, &table, site);
        if (verdict.result == HPA_EXCEEDED)
            HPA_PUSH(self->pool, exceeded, site);
        if (is_worse(&verdict, &worst)) {
            worst = verdict;
            worst_site = site;
        }
    }
    worst.site = table.names.items[worst_site];
    HPA_EACH (site, exceeded)
        if (*site != worst_site)
            HPA_PUSH(self->pool, worst.other_sites, table.names.items[*site]);
    for (int side = 0; side < HPA_SIDES; side++) {
        for (size_t run = 0; run < self->runs[side].count; run++) {
            hpa_part part = hpa_site_part(self->pool, &self->parts[side][run],
                                          table.sites[side][run], worst_site);
            self->figures[side][run] = hpa_budget_figure(self->pool, self->budget, &part);
        }
    }
    return worst;
}

/* ---- What cannot be judged at all ---- */

void hpa_require_working_filters(hpa_pool *pool, const hpa_selection *selection)
{
    HPA_EACH (unmatched, selection->unmatched)
        if (hpa_matches_any("focus|ignore|where", unmatched->option))
            hpa_fail(pool, HPA_UNSUPPORTED, "%s", unmatched->message);
    if (!selection->rows.count)
        hpa_fail(pool, HPA_UNSUPPORTED, "the filters leave no stack to check");
}

bool hpa_saw_no_allocation(const hpa_profile *profile)
{
    HPA_EACH_COLUMN (metric, profile)
        if (profile->totals[metric])
            return false;
    return hpa_has(profile, HPA_PEAK_BYTES) || hpa_has(profile, HPA_TOTAL_BYTES);
}

/* NULL if two profiles can be compared under the budget. */
static const char *obstacle_between(const trial *self, const hpa_selection *old_selection,
                                    const hpa_selection *new_selection)
{
    const hpa_profile *old = old_selection->profile, *newer = new_selection->profile;
    hpa_metric metric = hpa_budget_metric(self->pool, self->budget, newer);
    const char *reason =
        metric == HPA_NO_METRIC ? NULL : hpa_why_not_comparable(self->pool, old, newer, metric);
    if (reason)
        return reason;
    if (hpa_saw_no_allocation(newer) && !hpa_saw_no_allocation(old))
        return "the new profile records no allocation at all; was it a wrapper script, a static "
               "binary or another allocator?";
    if (newer->coverage.filter && !old->coverage.filter && !old_selection->is_filtered)
        return "the new profile holds selected stacks only, and the baseline all";
    return NULL;
}

/* ---- The baseline ---- */

/* The budget's pattern, and the old names of the functions that it matches under new ones. */
static const char *pattern_for_baseline(const trial *self, const hpa_selection *old)
{
    const hpa_selection *newer = self->runs[HPA_NEWER].items[0];
    hpa_pool *scratch = hpa_pool_new(self->pool);
    const bool *matches = hpa_matching_frames(scratch, newer, self->budget->pattern, "the pattern");
    bool *is_matched = HPA_NEW(scratch, bool, newer->symbols.count);
    HPA_EACH (row, newer->rows)
        for (uint32_t level = 0; level < row->depth; level++)
            if (row->frames[level] < newer->profile->frames.count && matches[row->frames[level]])
                is_matched[hpa_symbol_at(newer, row, level)] = true;
    hpa_matching matching = hpa_match_functions(scratch, old, newer);
    const char *pattern = self->budget->pattern;
    HPA_EACH (match, matching.functions)
        if (match->relation == HPA_RENAMED && is_matched[match->symbols[HPA_NEWER]])
            pattern = hpa_format(
                self->pool, "%s|^%s$", pattern,
                hpa_escaped_pattern(scratch, hpa_plain_name(old, match->symbols[HPA_OLD])));
    hpa_pool_free(scratch);
    return pattern;
}

static void measure_baseline(hpa_pool *pool, void *argument)
{
    const trial *self = argument;
    const hpa_selections *runs = &self->runs[HPA_OLD];
    if (!runs->count)
        hpa_fail(pool, HPA_UNSUPPORTED, "there is no %s", hpa_option_name(pool, "baseline"));
    for (size_t run = 0; run < runs->count; run++) {
        HPA_EACH (newer, self->runs[HPA_NEWER]) {
            const char *obstacle = obstacle_between(self, runs->items[run], *newer);
            if (obstacle)
                hpa_fail(pool, HPA_UNSUPPORTED, "%s", obstacle);
        }
        hpa_part *part = &self->parts[HPA_OLD][run];
        *part = hpa_part_of(pool, runs->items[run],
                            self->budget->pattern ? pattern_for_baseline(self, runs->items[run])
                                                  : NULL);
        self->figures[HPA_OLD][run] = hpa_budget_figure(pool, self->budget, part);
    }
}

static void measure_new_runs(const trial *self)
{
    const hpa_budget *budget = self->budget;
    for (size_t run = 0; run < self->runs[HPA_NEWER].count; run++) {
        const hpa_selection *selection = self->runs[HPA_NEWER].items[run];
        const char *unit = selection->profile->properties[HPA_PROPERTY_UNIT],
                   *first = self->runs[HPA_NEWER].items[0]->profile->properties[HPA_PROPERTY_UNIT];
        if (!hpa_same(unit, first))
            hpa_fail(self->pool, HPA_UNSUPPORTED, "one run counts %s and another %s", first, unit);
        hpa_part *part = &self->parts[HPA_NEWER][run];
        *part = hpa_part_of(self->pool, selection, budget->pattern);
        self->figures[HPA_NEWER][run] = hpa_budget_figure(self->pool, budget, part);
        if (!budget->pattern || part->is_found)
            continue;
        const char *nearest = hpa_nearest_names(self->pool, selection->traits, budget->pattern);
        hpa_fail(self->pool, HPA_UNSUPPORTED,
                 "the pattern of '%s' matches no function of the profile; it may be renamed, "
                 "inlined, or %s%s%s",
                 budget->text,
                 self->figures[HPA_NEWER][run].gaps & HPA_BIT(HPA_GAP_NO_TREE)
                     ? "in memory that has no stack (record with Massif's --detailed-freq=1)"
                     : "below the profiler's threshold",
                 nearest ? "; " : "", nearest ? nearest : "");
    }
}

hpa_verdict *hpa_judge(hpa_pool *pool, hpa_budget budget, const hpa_selections *runs)
{
    trial self = {.pool = pool,
                  .budget = &budget,
                  .runs = {runs[HPA_OLD], runs[HPA_NEWER]},
                  .values = HPA_NEW(pool, double, runs[HPA_OLD].count + runs[HPA_NEWER].count)};
    for (int side = 0; side < HPA_SIDES; side++) {
        self.parts[side] = HPA_NEW(pool, hpa_part, runs[side].count);
        self.figures[side] = HPA_NEW(pool, hpa_figure, runs[side].count);
    }
    measure_new_runs(&self);
    /* A budget on a size only shows the baseline, if it can. */
    if (!hpa_attempt(pool, measure_baseline, &self)) {
        const hpa_error *error = hpa_failure(pool);
        if (error->status != HPA_UNSUPPORTED)
            hpa_fail_again(pool);
        if (budget.is_growth)
            hpa_fail(pool, HPA_UNSUPPORTED, "cannot check '%s': %s", budget.text,
                     hpa_copy(pool, hpa_text_of(error->message)));
        self.runs[HPA_OLD].count = 0;
    }
    hpa_verdict *verdict = HPA_NEW(pool, hpa_verdict, 1);
    *verdict = budget.is_per_site ? judge_each_site(&self) : decide(&self);
    for (int side = 0; side < HPA_SIDES; side++)
        for (size_t run = 0; run < self.runs[side].count; run++)
            HPA_PUSH(pool, verdict->measures[side], self.figures[side][run].measure);
    return verdict;
}

void hpa_remember_own_peaks(const hpa_selection *selection, const hpa_budget *budget)
{
    hpa_profile *profile = (hpa_profile *)selection->profile;
    if (!profile->event_log || !hpa_budget_needs_events(budget, &selection->options))
        return;
    hpa_pool *scratch = hpa_pool_new(selection->pool);
    hpa_part part = hpa_part_of(scratch, selection, budget->pattern);
    hpa_remember_part_peaks(profile, &part, budget->is_per_site);
    hpa_pool_free(scratch);
}
