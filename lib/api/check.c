#include "api/check.h"

#include "analysis/advice.h"
#include "analysis/changes.h"
#include "analysis/unseen.h"
#include "analysis/verdict.h"
#include "api/builds.h"
#include "api/diff.h"
#include "api/handle.h"
#include "base/pattern.h"
#include "measure/programs.h"

#include <math.h>

/* ---- The inputs ---- */

void hpa_require_budgets(hpa_pool *pool, const hpa_options *options, bool has_baseline)
{
    const char *growth = hpa_option_name(pool, "max-growth");
    if (!options->budgets.count)
        hpa_fail(pool, HPA_UNSUPPORTED,
                 "there is no budget to check; give %s peak-bytes=64MiB, or %s peak-bytes=5%% and "
                 "a baseline",
                 hpa_option_name(pool, "max"), growth);
    HPA_EACH (budget, options->budgets)
        if (budget->is_growth && !budget->is_step && !has_baseline)
            hpa_fail(pool, HPA_UNSUPPORTED, "%s needs a baseline", growth);
}

void hpa_require_whole_baseline(hpa_pool *pool, const hpa_profile *baseline)
{
    if (hpa_shows(&baseline->coverage, HPA_SHOWS_END))
        return;
    const hpa_note *cut = hpa_find_note(&baseline->warnings, hpa_omission_table[HPA_CUT_OFF].code);
    hpa_fail(pool, HPA_BAD_INPUT, "%s; an incomplete profile cannot be a baseline",
             cut ? cut->message : hpa_name_of(baseline));
}

static bool is_unmatched_in_all(const hpa_selections *runs, const hpa_unmatched_pattern *pattern)
{
    HPA_EACH (run, *runs) {
        bool is_unmatched = false;
        HPA_EACH (other, (*run)->unmatched)
            is_unmatched |= hpa_same(other->option, pattern->option)
                            && hpa_same(other->pattern, pattern->pattern);
        if (!is_unmatched)
            return false;
    }
    return true;
}

void hpa_require_working_filters(hpa_pool *pool, const hpa_selections *runs)
{
    HPA_EACH (unmatched, runs->items[0]->unmatched)
        if (hpa_matches_any("focus|ignore|where", unmatched->option)
            && is_unmatched_in_all(runs, unmatched))
            hpa_fail(pool, HPA_UNSUPPORTED, "%s", unmatched->message);
    HPA_EACH (run, *runs)
        if ((*run)->rows.count)
            return;
    hpa_fail(pool, HPA_UNSUPPORTED, "the filters leave no stack to check");
}

/* A leak report without a leak. One whose log has no report has a warning of its own. */
static bool lists_nothing(const hpa_profile *profile)
{
    return !profile->records.count && !profile->totals[hpa_preferred_metric(profile->metrics)]
           && !profile->facts[HPA_FACT_SUPPRESSED_BYTES]
           && !hpa_omits(&profile->coverage, HPA_NO_REPORT);
}

bool hpa_is_inexplicably_empty(const hpa_profile *profile)
{
    return !profile->warnings.count && lists_nothing(profile) && !hpa_saw_no_allocation(profile)
           && !hpa_shows(&profile->coverage, HPA_SHOWS_ALLOCATOR);
}

/* ---- The cause of a verdict ---- */

/* The worst site's entry, and then those of the other sites over a budget for each site. Their
 * shares are of what all sites have. */
static void blame_each_site(hpa_pool *pool, hpa_check_entry *entry, const hpa_verdict *verdict,
                            size_t top)
{
    const hpa_further_sites *further = &verdict->further;
    hpa_measure whole = hpa_budget_figure(pool, &verdict->budget, further->part).measure;
    HPA_VEC(hpa_site_entry) entries = {0};
    HPA_PUSH(pool, entries, entry->sites[0]);
    for (size_t i = 0; i < further->exceeding.count && (!top || entries.count < top); i++) {
        hpa_part part =
            hpa_site_part(pool, further->part, further->sites, further->exceeding.items[i]);
        hpa_measure own = hpa_budget_figure(pool, &verdict->budget, &part).measure;
        hpa_ranking sites = own.values ? hpa_rank_sites(&own) : (hpa_ranking){0};
        if (sites.count)
            HPA_PUSH(pool, entries, *hpa_site_entries(&own, sites, 1));
    }
    const hpa_measured *measured = hpa_measured_by(&whole);
    HPA_EACH (site, entries)
        site->measured = measured;
    entry->sites = entries.items;
    entry->site_count = entries.count;
}

static void blame_sites(hpa_checked_budget *self, const hpa_verdict *verdict,
                        const hpa_options *options)
{
    enum { USUAL_SITES = 5 };
    const hpa_measure *measure = self->measure = hpa_middle_measure(&verdict->measures[HPA_NEWER]);
    hpa_ranking sites = hpa_rank_sites(measure);
    if (!sites.count)
        return;
    size_t top = (size_t)hpa_setting_or(options->top, USUAL_SITES),
           count = top ? HPA_MIN(sites.count, top) : sites.count;
    const hpa_site_entry *entries = hpa_site_entries(measure, sites, count);
    self->entry.sites = entries;
    self->entry.site_count = count;
    self->entry.function = entries->function;
    self->entry.cause = entries->cause;
    if (verdict->budget.is_per_site)
        blame_each_site(measure->pool, &self->entry, verdict, top);
}

/* A failed budget names the site that grew most, even if no site grew by more than its noise. */
static void insist_on_a_site(hpa_diff *diff)
{
    if (hpa_main_change(diff) != HPA_NONE)
        return;
    HPA_EACH (id, diff->order) {
        hpa_changed_function *function = &diff->functions.items[*id];
        if (function->self[HPA_NEWER] > function->self[HPA_OLD]) {
            function->kind = HPA_GREW;
            return;
        }
    }
}

static void blame_changes(hpa_pool *pool, hpa_check_entry *entry, const hpa_verdict *verdict,
                          hpa_matchings *matchings)
{
    hpa_diff *diff = hpa_diff_of_verdict(pool, verdict, matchings);
    if (entry->is_exceeded)
        insist_on_a_site(diff);
    entry->changes = hpa_list_changed_functions(pool, diff);
    hpa_explain_largest_entries(entry->changes);
    const hpa_diff_entry *largest = hpa_diff_at(entry->changes, 0)->main_change;
    if (!largest)
        return;
    entry->function = largest->new_function ? largest->new_function : largest->old_function;
    entry->cause = largest->cause;
}

/* What a program has at the peak says little of its growth: the old peak may have come while it was
 * not running. So its figures are then its own peaks, where those are known and show the growth. */
static void use_own_peaks(hpa_pool *pool, hpa_blamed_program *program, const hpa_verdict *verdict)
{
    for (int side = 0; side < HPA_SIDES; side++) {
        hpa_program_figures peaks =
            hpa_peaks_by_program(pool, hpa_middle_measure(&verdict->measures[side])->selection);
        const hpa_program_figure *own = hpa_find_program(&peaks, program->name);
        program->values[side] = own ? (double)own->value : 0;
    }
    program->has_values = hpa_same(verdict->budget.name, "peak-bytes") && !verdict->budget.pattern
                          && !verdict->budget.is_per_site && program->values[HPA_OLD] > 0
                          && program->values[HPA_NEWER] > program->values[HPA_OLD];
}

static hpa_blamed_program blame_program(hpa_pool *pool, const hpa_verdict *verdict, bool compares)
{
    const hpa_measure *newer = hpa_middle_measure(&verdict->measures[HPA_NEWER]),
                      *old = compares ? hpa_middle_measure(&verdict->measures[HPA_OLD]) : NULL;
    hpa_program_figures now = hpa_measure_by_program(pool, newer),
                        before = old ? hpa_measure_by_program(pool, old) : (hpa_program_figures){0};
    hpa_blamed_program blamed = {0};
    /* A baseline that does not name its programs cannot show which one grew. */
    if (now.count < 2 || (old && !before.count))
        return blamed;
    HPA_EACH (program, now) {
        const hpa_program_figure *earlier = hpa_find_program(&before, program->name);
        double from = old && earlier ? (double)earlier->value * old->scale : 0,
               to = (double)program->value * newer->scale;
        if (to - from > blamed.values[HPA_NEWER] - blamed.values[HPA_OLD])
            blamed = (hpa_blamed_program){.name = program->name,
                                          .kind = !old      ? HPA_PROGRAM_HAS_MOST
                                                  : earlier ? HPA_PROGRAM_GREW
                                                            : HPA_PROGRAM_IS_NEW,
                                          .values = {from, to},
                                          .has_values = true};
    }
    if (blamed.kind == HPA_PROGRAM_GREW
        && (newer->metric == HPA_NO_METRIC
            || hpa_metric_of(newer->selection->profile, newer->metric)->when == HPA_WHEN_PEAK))
        use_own_peaks(pool, &blamed, verdict);
    return blamed;
}

static void find_cause(hpa_pool *pool, hpa_checked_budget *self, const hpa_verdict *verdict,
                       const hpa_options *options, hpa_matchings *matchings)
{
    hpa_check_entry *entry = &self->entry;
    if (entry->why_undecided || !entry->has_stacks)
        return;
    bool is_about_change =
        entry->is_growth
        || (entry->is_exceeded && entry->has_baseline && entry->value > entry->baseline);
    bool compares = is_about_change && hpa_has_stacks(verdict, HPA_OLD);
    if (entry->is_exceeded)
        self->program = blame_program(pool, verdict, compares);
    if (compares)
        blame_changes(pool, entry, verdict, matchings);
    else if (entry->is_exceeded)
        blame_sites(self, verdict, options);
}

/* ---- The verdicts ---- */

/* A copy that does not point into the options. */
static hpa_budget kept_budget(hpa_pool *pool, hpa_budget budget)
{
    budget.text = hpa_copy(pool, hpa_text_of(budget.text));
    budget.name = hpa_copy(pool, hpa_text_of(budget.name));
    budget.pattern = budget.pattern ? hpa_copy(pool, hpa_text_of(budget.pattern)) : NULL;
    return budget;
}

static hpa_check_entry entry_of(hpa_pool *pool, const hpa_verdict *verdict)
{
    const hpa_budget *budget = &verdict->budget;
    const hpa_profile *profile = verdict->measures[HPA_NEWER].items->selection->profile;
    bool is_undecided = verdict->result == HPA_UNDECIDED;
    return (hpa_check_entry){.budget = budget->text,
                             .is_kept = verdict->result == HPA_KEPT,
                             .is_exceeded = verdict->result == HPA_EXCEEDED,
                             .why_undecided =
                                 is_undecided ? hpa_why_undecided(pool, verdict) : NULL,
                             .value = verdict->values[HPA_NEWER],
                             .limit = verdict->limit,
                             .has_baseline = verdict->has_baseline,
                             .baseline = verdict->values[HPA_OLD],
                             .site = verdict->site,
                             .warning = is_undecided ? NULL : hpa_noise_warning(pool, verdict),
                             .metric = budget->name,
                             .title = hpa_budget_title(pool, budget, profile),
                             .pattern = budget->pattern,
                             .is_growth = budget->is_growth,
                             .is_per_site = budget->is_per_site,
                             .is_percentage = budget->is_percentage,
                             .percent = budget->percent,
                             .amount = budget->amount,
                             .lower_bound = verdict->bounds.lower,
                             .upper_bound = verdict->bounds.upper,
                             .noise = verdict->noise,
                             .basis = verdict->basis,
                             .baseline_values = hpa_run_values_of(verdict->spreads[HPA_OLD]),
                             .new_values = hpa_run_values_of(verdict->spreads[HPA_NEWER]),
                             .has_unrelated_runs = verdict->unrelated != NULL,
                             .is_cut_off = (verdict->omissions & HPA_BIT(HPA_CUT_OFF)) != 0,
                             .other_sites = verdict->other_sites.items,
                             .other_site_count = verdict->other_sites.count,
                             .has_stacks = hpa_has_stacks(verdict, HPA_NEWER)};
}

typedef struct {
    hpa_pool *pool;
    const hpa_options *options;
    hpa_matchings matchings;
    bool is_heap_only;
} checking;

static hpa_checked_budget check_budget(checking *self, hpa_budget budget, const hpa_build *builds)
{
    const hpa_verdict *verdict = hpa_judge(self->pool, kept_budget(self->pool, budget), builds,
                                           &self->matchings, self->is_heap_only);
    hpa_checked_budget checked = {.entry = entry_of(self->pool, verdict),
                                  .measure = verdict->measures[HPA_NEWER].items,
                                  .is_step = budget.is_step,
                                  .is_unlike = verdict->unlike != NULL,
                                  .has_slack = hpa_has_slack(verdict)};
    find_cause(self->pool, &checked, verdict, self->options, &self->matchings);
    return checked;
}

/* Without a previous build, a step has a value but no limit, and is undecided. */
static hpa_checked_budget check_step_alone(checking *self, hpa_budget budget, hpa_build newer,
                                           const char *why_missing)
{
    hpa_budget size = kept_budget(self->pool, budget);
    size.is_growth = false;
    hpa_verdict *verdict =
        hpa_judge(self->pool, size, (hpa_build[]){{.reason = NULL}, newer}, &self->matchings, true);
    verdict->budget.is_growth = true;
    verdict->result = HPA_UNDECIDED;
    verdict->limit = NAN;
    verdict->unlike = why_missing;
    return (hpa_checked_budget){.entry = entry_of(self->pool, verdict),
                                .measure = verdict->measures[HPA_NEWER].items,
                                .is_step = true};
}

typedef struct {
    checking *check;
    hpa_budget budget;
    const hpa_build *builds;
    hpa_checked_budget result;
} step_trial;

static void try_step(hpa_pool *pool, void *argument)
{
    (void)pool;
    step_trial *trial = argument;
    trial->result = check_budget(trial->check, trial->budget, trial->builds);
}

/* The user did not choose the previous build, so one that does not compare is no error. */
static hpa_checked_budget check_step(checking *self, hpa_budget budget, const hpa_build *builds,
                                     const char *why_missing)
{
    if (!builds[HPA_OLD].runs.count)
        return check_step_alone(self, budget, builds[HPA_NEWER], why_missing);
    step_trial trial = {.check = self, .budget = budget, .builds = builds};
    if (hpa_attempt(self->pool, try_step, &trial))
        return trial.result;
    if (hpa_failure(self->pool)->status != HPA_UNSUPPORTED)
        hpa_fail_again(self->pool);
    return check_step_alone(self, budget, builds[HPA_NEWER],
                            "The previous build does not record this figure in the same way");
}

hpa_check_result *hpa_check_budgets(hpa_pool *pool, const hpa_comparison_call *call,
                                    hpa_selections previous, const char *why_no_previous)
{
    hpa_require_budgets(pool, call->options, call->runs[HPA_OLD].count > 0);
    if (!call->runs[HPA_NEWER].count)
        hpa_fail(pool, HPA_UNSUPPORTED, "there is no run to check");
    HPA_EACH (run, call->runs[HPA_OLD])
        hpa_require_whole_baseline(pool, (*run)->profile);
    const hpa_build *builds = hpa_builds_of(pool, call),
                    steps[] = {hpa_build_of(pool, previous, call->options), builds[HPA_NEWER]};
    hpa_require_working_filters(pool, &builds[HPA_NEWER].runs);
    checking check = {pool, call->options, {.pool = pool}, call->options->is_heap_only};
    /* A budget on the RSS covers whatever lies outside the heap. */
    HPA_EACH (budget, call->options->budgets)
        check.is_heap_only |= hpa_is_rss_budget(budget);
    hpa_check_result *self = HPA_NEW(pool, hpa_check_result, 1);
    self->pool = pool;
    for (int is_growth = 0; is_growth < 2; is_growth++)
        HPA_EACH (budget, call->options->budgets)
            if (budget->is_growth == is_growth && !budget->is_step)
                HPA_PUSH(pool, self->budgets, check_budget(&check, *budget, builds));
    HPA_EACH (budget, call->options->budgets)
        if (budget->is_step)
            HPA_PUSH(pool, self->budgets, check_step(&check, *budget, steps, why_no_previous));
    return self;
}

static void *make_check(hpa_pool *pool, const void *call)
{
    return hpa_check_budgets(pool, call, (hpa_selections){0}, "There is no previous build");
}

hpa_check_result *hpa_check_new(const hpa_selection *const *old_runs, size_t old_count,
                                const hpa_selection *const *new_runs, size_t new_count,
                                const hpa_options *options, hpa_error *error)
{
    hpa_comparison_call call = hpa_comparison_of(old_runs, old_count, new_runs, new_count, options);
    return hpa_make_handle(make_check, &call, error);
}

const hpa_check_entry *hpa_check_at(const hpa_check_result *check, size_t index)
{
    return index < check->budgets.count ? &check->budgets.items[index].entry : NULL;
}

void hpa_check_free(hpa_check_result *check)
{
    if (check)
        hpa_pool_free(check->pool);
}
