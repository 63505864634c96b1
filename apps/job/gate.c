#include "job/gate.h"

#include "analysis/advice.h"
#include "job/present.h"
#include "model/marks.h"
#include "transform/filter_text.h"
#include "views/junit.h"

/* Each budget is a test with a name of its own, so one that is given twice counts once. */
static hpa_budgets parse_budgets(hpa_pool *pool, const gate_settings *settings)
{
    hpa_budgets all = {0};
    hpa_interner names = {0};
    for (int is_growth = 0; is_growth < 2; is_growth++) {
        HPA_EACH (text, *(is_growth ? &settings->growths : &settings->maxima)) {
            hpa_budget budget = hpa_parse_budget(pool, *text, is_growth);
            if (hpa_intern(pool, &names, hpa_text_of(budget.text)) == all.count)
                HPA_PUSH(pool, all, budget);
        }
    }
    return all;
}

/* A leak report without a leak. One whose log has no report has a warning of its own. */
static bool lists_nothing(const hpa_profile *profile)
{
    return !profile->records.count && !profile->totals[hpa_preferred_metric(profile->metrics)]
           && !profile->facts[HPA_FACT_SUPPRESSED_BYTES]
           && !hpa_find_note(&profile->warnings, "no-report");
}

static void tell_of_run(job *self, const hpa_input *run)
{
    const hpa_profile *profile = run->profile;
    const char *name = hpa_input_name(run->path), *filter = hpa_metadata(profile, HPA_MARK_FILTER),
               *blank = hpa_format(self->pool,
                                   "%s records no allocation; was it a wrapper script, a static "
                                   "binary or another allocator?",
                                   name);
    tell_warnings(self, profile);
    if (hpa_saw_no_allocation(profile))
        warn(self, "no-allocation", blank);
    else if (lists_nothing(profile))
        remark(self, blank);
    if (filter)
        remark(self, hpa_format(self->pool, "%s holds selected stacks only (%s)", name, filter));
}

gate prepare_gate(job *self, const gate_settings *settings)
{
    gate checks = {.budgets = parse_budgets(self->pool, settings)};
    if (!checks.budgets.count)
        hpa_fail(self->pool, HPA_UNSUPPORTED,
                 "there is no budget to check; give --max peak-bytes=64MiB, or --baseline FILE "
                 "--max-growth peak-bytes=5%%, or --config FILE");
    if (settings->growths.count && !settings->baselines.count)
        hpa_fail(self->pool, HPA_UNSUPPORTED, "--max-growth needs a --baseline");
    HPA_EACH (budget, checks.budgets)
        if (hpa_budget_needs_events(budget, &self->options->selecting))
            self->options->reading.keeps_events = true;
    hpa_strings paths = baseline_files(self, &settings->baselines);
    read_runs(self, &paths, &checks.baselines);
    HPA_EACH (run, checks.baselines) {
        const hpa_note *cut = hpa_find_note(&run->profile->warnings, HPA_CUT_OFF);
        if (cut)
            hpa_fail(self->pool, HPA_BAD_INPUT, "%s; a cut-off profile cannot be a baseline",
                     cut->message);
        tell_of_run(self, run);
    }
    return checks;
}

static hpa_outcomes judge_all(job *self, const gate *checks, const hpa_runs runs[HPA_SIDES])
{
    hpa_selections selections[HPA_SIDES] = {0};
    for (int side = 0; side < HPA_SIDES; side++)
        HPA_EACH (run, runs[side])
            HPA_PUSH(self->pool, selections[side], run->selection);
    hpa_outcomes outcomes = {0};
    HPA_EACH (budget, checks->budgets) {
        const hpa_verdict *verdict = hpa_judge(self->pool, *budget, selections);
        const char *warning = hpa_noise_warning(self->pool, verdict);
        if (warning && verdict->result != HPA_UNDECIDED)
            warn(self, "noisy-budget", warning);
        HPA_PUSH(self->pool, outcomes, hpa_outcome_of(self->pool, verdict, row_limits(self)));
    }
    return outcomes;
}

static void write_outcomes(job *self, const hpa_runs runs[HPA_SIDES], const hpa_outcomes *outcomes)
{
    const hpa_input *input = runs[HPA_NEWER].items;
    if (self->format == AS_JUNIT) {
        hpa_output *output = open_output(self, self->pool, self->output_path);
        hpa_write_junit(output, input, outcomes);
        hpa_output_finish(output);
        remark_on_filter(self, hpa_filter_text(self->pool, input->selection));
        return;
    }
    present(self, input, hpa_check_view(input, outcomes),
            (presentation){.page = {HPA_DOCUMENT_PAGE, "check", "Budgets"},
                           .baseline_path = runs[HPA_OLD].count ? runs[HPA_OLD].items->path : NULL,
                           .is_comment = true});
}

void pass_gate(job *self, const gate *checks, hpa_runs runs)
{
    hpa_runs sides[] = {[HPA_OLD] = checks->baselines, [HPA_NEWER] = runs};
    HPA_EACH (run, runs)
        tell_of_run(self, run);
    select_runs(self, sides, hpa_require_working_filters);
    hpa_outcomes outcomes = judge_all(self, checks, sides);
    /* A budget that is surely exceeded is the answer, whatever is unknown of the others. */
    if (hpa_count_results(&outcomes, HPA_EXCEEDED))
        self->exit_status = EXIT_OVER_BUDGET;
    else
        HPA_EACH (outcome, outcomes)
            if (outcome->verdict->result == HPA_UNDECIDED)
                hpa_refuse_verdict(self->pool, outcome->verdict);
    write_outcomes(self, sides, &outcomes);

    /* The build's log should name the cause, wherever the result went. */
    bool is_in_log = self->format == AS_TEXT && !self->output_path;
    HPA_EACH (outcome, outcomes)
        if (outcome->verdict->result == HPA_EXCEEDED && !is_in_log)
            tell(&self->console, self->pool, "over budget", outcome->headline.sentence);
}
