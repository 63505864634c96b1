#include "analysis/verdict.h"

#include "analysis/likeness.h"
#include "analysis/unseen.h"
#include "base/option_name.h"
#include "base/pattern.h"
#include "transform/frame_pattern.h"

#include <math.h>

typedef struct {
    hpa_trial rule;
    hpa_matchings *matchings;
    hpa_part *parts[HPA_SIDES]; /* one for each run */
    const char *unlike;         /* why the two builds' recordings cannot be compared, or NULL */
} trial;

static const char *name_of_old_side(const hpa_budget *budget)
{
    return budget->is_step ? "previous build" : "baseline";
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
    const hpa_selection *first = self->rule.builds[HPA_NEWER].runs.items[0];
    /* Between runs, nameless sites can be matched only by their module. One run keeps them apart.
     */
    bool is_alone = !self->rule.budget->is_growth && self->rule.builds[HPA_NEWER].runs.count == 1;
    uint32_t *sites = is_alone && selection == first
                          ? HPA_NEW(self->rule.pool, uint32_t, first->symbols.count)
                          : hpa_symbols_in(self->rule.pool, self->matchings, first, selection);
    for (hpa_symbol_id id = 0; is_alone && selection == first && id < first->symbols.count; id++)
        sites[id] = id;
    for (hpa_symbol_id id = 0; id < selection->symbols.count; id++) {
        if (sites[id] != HPA_NONE)
            continue;
        sites[id] =
            (uint32_t)first->symbols.count
            + hpa_intern(self->rule.pool, others, hpa_text_of(selection->symbols.items[id].key));
        if (sites[id] == table->names.count)
            HPA_PUSH(self->rule.pool, table->names, hpa_plain_name(selection, id));
    }
    return sites;
}

/* `sum` starts as `nothing`, the figure of a site that holds nothing, which `more` includes too. */
static void add_figure(hpa_figure *sum, const hpa_figure *more, const hpa_figure *nothing)
{
    sum->value += more->value;
    sum->variance += more->variance;
    sum->sure = (hpa_range){sum->sure.lower + more->sure.lower, sum->sure.upper + more->sure.upper};
    sum->possible =
        (hpa_range){sum->possible.lower + more->possible.lower - nothing->possible.lower,
                    isinf(more->possible.upper)
                        ? INFINITY
                        : sum->possible.upper + more->possible.upper - nothing->possible.upper};
}

static hpa_figure *figures_by_site(const trial *self, const hpa_part *part, const uint32_t *sites,
                                   size_t count)
{
    const hpa_selection *selection = part->selection;
    hpa_metric metric = hpa_budget_metric(self->rule.pool, self->rule.budget, selection->profile);
    const hpa_figure *own =
        hpa_site_figures(self->rule.pool, part, metric, hpa_is_own_peak_budget(self->rule.budget));
    hpa_figure *figures = HPA_NEW(self->rule.pool, hpa_figure, count);
    for (size_t site = 0; site < count; site++)
        figures[site] = own[HPA_SYMBOL_ROOT];
    for (hpa_symbol_id id = HPA_SYMBOL_ROOT + 1; id < selection->symbols.count; id++)
        add_figure(&figures[sites[id]], &own[id], &own[HPA_SYMBOL_ROOT]);
    for (size_t site = 0; site < count; site++)
        hpa_apply_coverage(&figures[site], selection->profile, metric);
    return figures;
}

static site_table tabulate_sites(const trial *self)
{
    site_table table = {0};
    const hpa_selection *first = self->rule.builds[HPA_NEWER].runs.items[0];
    HPA_PUSH(self->rule.pool, table.names, NULL);
    for (hpa_symbol_id id = HPA_SYMBOL_ROOT + 1; id < first->symbols.count; id++)
        HPA_PUSH(self->rule.pool, table.names, hpa_plain_name(first, id));
    hpa_interner others = {0};
    for (int side = HPA_NEWER; side >= HPA_OLD; side--) {
        table.sites[side] =
            HPA_NEW(self->rule.pool, uint32_t *, self->rule.builds[side].runs.count);
        for (size_t run = 0; run < self->rule.builds[side].runs.count; run++)
            table.sites[side][run] =
                number_sites(self, self->rule.builds[side].runs.items[run], &table, &others);
    }
    for (int side = 0; side < HPA_SIDES; side++) {
        table.figures[side] =
            HPA_NEW(self->rule.pool, hpa_figure *, self->rule.builds[side].runs.count);
        for (size_t run = 0; run < self->rule.builds[side].runs.count; run++)
            table.figures[side][run] = figures_by_site(self, &self->parts[side][run],
                                                       table.sites[side][run], table.names.count);
    }
    return table;
}

static hpa_verdict decide_site(const trial *self, const site_table *table, uint32_t site)
{
    for (int side = 0; side < HPA_SIDES; side++)
        for (size_t run = 0; run < self->rule.builds[side].runs.count; run++)
            self->rule.figures[side][run] = table->figures[side][run][site];
    return hpa_decide(&self->rule);
}

static bool is_worse(const hpa_verdict *a, const hpa_verdict *b)
{
    if (a->result != b->result)
        return a->result > b->result;
    /* A site that holds nothing is the last resort. */
    if ((a->values[HPA_NEWER] > 0) != (b->values[HPA_NEWER] > 0))
        return a->values[HPA_NEWER] > 0;
    return a->values[HPA_NEWER] - a->limit > b->values[HPA_NEWER] - b->limit;
}

typedef struct {
    uint32_t site;
    size_t run;
    double excess;
} exceeding_site;
typedef HPA_VEC(exceeding_site) exceeding_sites;

static int by_excess(const void *left, const void *right)
{
    const exceeding_site *a = left, *b = right;
    return a->excess != b->excess ? HPA_ORDER(b->excess, a->excess) : HPA_ORDER(a->site, b->site);
}

static void list_other_sites(const trial *self, const site_table *table, exceeding_sites exceeded,
                             uint32_t worst_site, hpa_verdict *worst)
{
    size_t run =
        worst->judged_runs[HPA_NEWER] == HPA_MEDIAN_RUN ? 0 : worst->judged_runs[HPA_NEWER];
    worst->further = (hpa_further_sites){.part = &self->parts[HPA_NEWER][run],
                                         .sites = table->sites[HPA_NEWER][run]};
    HPA_SORT(exceeded, by_excess);
    HPA_EACH (other, exceeded) {
        if (other->site == worst_site)
            continue;
        HPA_PUSH(self->rule.pool, worst->other_sites, table->names.items[other->site]);
        if (other->run == worst->judged_runs[HPA_NEWER])
            HPA_PUSH(self->rule.pool, worst->further.exceeding, other->site);
    }
}

/* Leaves the worst site's stacks in the trial's figures. */
static hpa_verdict judge_each_site(trial *self)
{
    site_table table = tabulate_sites(self);
    for (uint32_t site = 0; site < table.names.count; site++)
        self->rule.tests += table.figures[HPA_NEWER][0][site].value > 0;
    uint32_t worst_site = HPA_SYMBOL_ROOT;
    hpa_verdict worst = decide_site(self, &table, worst_site);
    exceeding_sites exceeded = {0};
    for (uint32_t site = worst_site + 1; site < table.names.count; site++) {
        hpa_verdict verdict = decide_site(self, &table, site);
        if (verdict.result == HPA_EXCEEDED)
            HPA_PUSH(self->rule.pool, exceeded,
                     (exceeding_site){site, verdict.judged_runs[HPA_NEWER],
                                      verdict.values[HPA_NEWER] - verdict.limit});
        if (is_worse(&verdict, &worst)) {
            worst = verdict;
            worst_site = site;
        }
    }
    worst.site = table.names.items[worst_site];
    list_other_sites(self, &table, exceeded, worst_site, &worst);
    for (int side = 0; side < HPA_SIDES; side++) {
        for (size_t run = 0; run < self->rule.builds[side].runs.count; run++) {
            hpa_part part = hpa_site_part(self->rule.pool, &self->parts[side][run],
                                          table.sites[side][run], worst_site);
            self->rule.figures[side][run] =
                hpa_budget_figure(self->rule.pool, self->rule.budget, &part);
        }
    }
    return worst;
}

/* ---- What cannot be judged at all ---- */

/* Fails if the two have no common measure, and notes if they do not cover the same thing. */
static void compare_recordings(trial *self, const hpa_selection *old, const hpa_selection *newer)
{
    hpa_pool *pool = self->rule.pool;
    hpa_metric metric = hpa_budget_metric(pool, self->rule.budget, newer->profile);
    const char *reason = metric == HPA_NO_METRIC
                             ? NULL
                             : hpa_why_not_comparable(pool, old->profile, newer->profile, metric);
    if (reason)
        hpa_fail(pool, HPA_UNSUPPORTED, "%s", reason);
    if (!self->unlike)
        self->unlike =
            hpa_why_unlike(pool, old, newer, metric, name_of_old_side(self->rule.budget));
}

/* ---- The baseline ---- */

/* The budget's pattern, and the old names of the functions that it matches under new ones. */
static const char *pattern_for_baseline(const trial *self, const hpa_selection *old)
{
    const hpa_selection *newer = self->rule.builds[HPA_NEWER].runs.items[0];
    hpa_pool *scratch = hpa_pool_new(self->rule.pool);
    const bool *matches =
        hpa_matching_frames(scratch, newer, self->rule.budget->pattern, "the pattern");
    bool *is_matched = HPA_NEW(scratch, bool, newer->symbols.count);
    HPA_EACH (row, newer->rows)
        for (uint32_t level = 0; level < row->depth; level++)
            if (row->frames[level] < newer->profile->frames.count && matches[row->frames[level]])
                is_matched[hpa_symbol_at(newer, row, level)] = true;
    hpa_matching matching = hpa_matching_of(self->matchings, old, newer);
    const char *pattern = self->rule.budget->pattern;
    HPA_EACH (match, matching.functions)
        if (match->relation == HPA_RENAMED && is_matched[match->symbols[HPA_NEWER]])
            pattern = hpa_format(
                self->rule.pool, "%s|^%s$", pattern,
                hpa_escaped_pattern(scratch, hpa_plain_name(old, match->symbols[HPA_OLD])));
    hpa_pool_free(scratch);
    return pattern;
}

static void measure_baseline(hpa_pool *pool, void *argument)
{
    trial *self = argument;
    const hpa_budget *budget = self->rule.budget;
    const hpa_selections *runs = &self->rule.builds[HPA_OLD].runs,
                         *new_runs = &self->rule.builds[HPA_NEWER].runs;
    if (!runs->count)
        hpa_fail(pool, HPA_UNSUPPORTED, "there is no %s", hpa_option_name(pool, "baseline"));
    HPA_EACH (newer, *new_runs)
        compare_recordings(self, runs->items[0], *newer);
    for (size_t run = 0; run < runs->count; run++) {
        compare_recordings(self, runs->items[run], new_runs->items[0]);
        hpa_part *part = &self->parts[HPA_OLD][run];
        *part = hpa_part_of(pool, runs->items[run],
                            budget->pattern ? pattern_for_baseline(self, runs->items[run]) : NULL);
        self->rule.figures[HPA_OLD][run] = hpa_budget_figure(pool, budget, part);
    }
}

/* ---- The new runs ---- */

static noreturn void refuse_unmatched_pattern(const trial *self)
{
    hpa_pool *pool = self->rule.pool;
    const hpa_budget *budget = self->rule.budget;
    uint32_t gaps = self->rule.figures[HPA_NEWER][0].gaps;
    const hpa_selection *selection = self->parts[HPA_NEWER][0].selection;
    if (hpa_matching_frames(pool, selection, budget->pattern, "the budget's pattern")
        && selection->is_filtered)
        hpa_fail(pool, HPA_UNSUPPORTED,
                 "the filters leave no stack that the pattern of '%s' matches", budget->text);
    if (hpa_starts(hpa_text_of(budget->pattern), "lib"))
        hpa_fail(pool, HPA_UNSUPPORTED,
                 "the pattern of '%s' matches no function or library of the profile. Valgrind does "
                 "not name a library that has debug information; name its functions instead",
                 budget->text);
    const char *nearest = hpa_nearest_names(pool, selection->traits, budget->pattern);
    hpa_fail(pool, HPA_UNSUPPORTED,
             "the pattern of '%s' matches no function of the profile; it may be renamed, "
             "inlined, or %s%s%s",
             budget->text,
             gaps & HPA_BIT(HPA_GAP_NO_TREE)
                 ? "in memory that has no stack (record with Massif's --detailed-freq=1)"
             : gaps & HPA_BIT(HPA_GAP_NAMELESS) ? "among the frames that have no name"
                                                : "below the profiler's threshold",
             nearest ? "; " : "", nearest ? nearest : "");
}

static void measure_new_runs(const trial *self)
{
    hpa_pool *pool = self->rule.pool;
    const hpa_budget *budget = self->rule.budget;
    const hpa_selections *runs = &self->rule.builds[HPA_NEWER].runs;
    bool is_found = false;
    for (size_t run = 0; run < runs->count; run++) {
        const char *unit = runs->items[run]->profile->properties[HPA_PROPERTY_UNIT],
                   *first = runs->items[0]->profile->properties[HPA_PROPERTY_UNIT];
        if (!hpa_same(unit, first))
            hpa_fail(pool, HPA_UNSUPPORTED, "one run counts %s and another %s", first, unit);
        hpa_part *part = &self->parts[HPA_NEWER][run];
        *part = hpa_part_of(pool, runs->items[run], budget->pattern);
        self->rule.figures[HPA_NEWER][run] = hpa_budget_figure(pool, budget, part);
        is_found |= part->is_found;
    }
    if (budget->pattern && !is_found)
        refuse_unmatched_pattern(self);
}

/* ---- The verdict ---- */

static void compare_if_possible(trial *self)
{
    hpa_pool *pool = self->rule.pool;
    const hpa_budget *budget = self->rule.budget;
    bool compares = hpa_attempt(pool, measure_baseline, self);
    if (!compares && hpa_failure(pool)->status != HPA_UNSUPPORTED)
        hpa_fail_again(pool);
    if (!compares && budget->is_growth)
        hpa_fail(pool, HPA_UNSUPPORTED, "cannot check '%s': %s", budget->text,
                 hpa_copy(pool, hpa_text_of(hpa_failure(pool)->message)));
    /* A budget on a size only shows the baseline, and does without one that does not compare. */
    if (!budget->is_growth && (!compares || self->unlike))
        self->rule.builds[HPA_OLD].runs.count = 0;
}

/* No growth passes between unlike recordings. The whole heap's peak can still fail, if it is over
 * its limit by more than the recordings can explain. */
static void allow_for_unlike_recordings(const trial *self, hpa_verdict *verdict)
{
    hpa_pool *pool = self->rule.pool;
    const hpa_budget *budget = self->rule.budget;
    const hpa_selection *newer = self->rule.builds[HPA_NEWER].runs.items[0];
    bool is_of_whole_peak = !budget->pattern && !budget->is_per_site
                            && hpa_budget_metric(pool, budget, newer->profile) == HPA_PEAK_BYTES;
    double allowance = is_of_whole_peak ? 0 : INFINITY;
    HPA_EACH (old, self->rule.builds[HPA_OLD].runs)
        allowance = fmax(allowance, hpa_peak_disagreement(pool, *old, newer));
    verdict->bounds = (hpa_range){fmax(verdict->bounds.lower - allowance, 0), INFINITY};
    if (verdict->result != HPA_EXCEEDED || verdict->bounds.lower <= verdict->limit)
        verdict->result = HPA_UNDECIDED;
    verdict->unlike = self->unlike;
    verdict->basis = hpa_format(pool,
                                "The %s and the new profile were not recorded alike, so only a far "
                                "higher peak can be judged.",
                                name_of_old_side(budget));
}

hpa_verdict *hpa_judge(hpa_pool *pool, hpa_budget budget, const hpa_build builds[HPA_SIDES],
                       hpa_matchings *matchings, bool is_heap_only)
{
    size_t runs = builds[HPA_OLD].runs.count + builds[HPA_NEWER].runs.count;
    trial *self = HPA_NEW(pool, trial, 1);
    self->matchings = matchings;
    self->rule = (hpa_trial){.pool = pool,
                             .budget = &budget,
                             .builds = {builds[HPA_OLD], builds[HPA_NEWER]},
                             .values = HPA_NEW(pool, double, runs)};
    for (int side = 0; side < HPA_SIDES; side++) {
        self->parts[side] = HPA_NEW(pool, hpa_part, builds[side].runs.count);
        self->rule.figures[side] = HPA_NEW(pool, hpa_figure, builds[side].runs.count);
    }
    measure_new_runs(self);
    compare_if_possible(self);
    hpa_verdict *verdict = HPA_NEW(pool, hpa_verdict, 1);
    *verdict = budget.is_per_site ? judge_each_site(self) : hpa_decide(&self->rule);
    for (int side = 0; side < HPA_SIDES; side++)
        for (size_t run = 0; run < self->rule.builds[side].runs.count; run++)
            if (verdict->judged_runs[side] == HPA_MEDIAN_RUN || verdict->judged_runs[side] == run)
                HPA_PUSH(pool, verdict->measures[side], self->rule.figures[side][run].measure);
    if (budget.is_growth && self->unlike)
        allow_for_unlike_recordings(self, verdict);
    if (!is_heap_only)
        hpa_allow_for_unseen_memory(verdict, &builds[HPA_NEWER].runs);
    return verdict;
}

bool hpa_has_stacks(const hpa_verdict *verdict, int side)
{
    HPA_EACH (run, verdict->measures[side])
        if (!run->values)
            return false;
    return verdict->measures[side].count;
}

hpa_diff *hpa_diff_of_verdict(hpa_pool *pool, const hpa_verdict *verdict, hpa_matchings *matchings)
{
    hpa_diff *diff = HPA_NEW(pool, hpa_diff, 1);
    *diff = hpa_diff_of_runs(verdict->measures, matchings);
    /* An own peak may have only the stacks of a snapshot a little below it, so their sum is not the
     * value that was judged. */
    if (hpa_is_own_peak_budget(&verdict->budget)
        && fmax(verdict->values[HPA_OLD], verdict->values[HPA_NEWER]) < 0x1p53)
        for (int side = 0; side < HPA_SIDES; side++)
            diff->totals[side] = (uint64_t)verdict->values[side];
    return diff;
}

void hpa_remember_own_peaks(hpa_profile *profile, const hpa_selection *selection,
                            const hpa_budget *budget)
{
    if (!profile->event_log || !hpa_budget_needs_events(budget, &selection->options))
        return;
    hpa_pool *scratch = hpa_pool_new(selection->pool);
    hpa_part part = hpa_part_of(scratch, selection, budget->pattern);
    hpa_remember_part_peaks(profile, &part, budget->is_per_site);
    hpa_pool_free(scratch);
}
