#include "job/gate.h"

#include "api/check.h"
#include "job/present.h"
#include "transform/filter_text.h"
#include "views/junit.h"

static void tell_of_run(job *self, const hpa_input *run)
{
    const hpa_profile *profile = run->profile;
    const char *name = hpa_input_name(run->path), *filter = profile->coverage.filter,
               *blank = hpa_format(self->pool,
                                   "%s records no allocation; was it a wrapper script, a static "
                                   "binary or another allocator?",
                                   name);
    tell_warnings(self, profile);
    if (hpa_is_inexplicably_empty(profile))
        remark(self, blank);
    if (filter)
        remark(self, hpa_format(self->pool, "%s holds selected stacks only (%s)", name, filter));
}

gate prepare_gate(job *self, const gate_settings *settings)
{
    gate checks = {.history = settings->history};
    hpa_require_budgets(self->pool, self->options, settings->baselines.count > 0);
    HPA_EACH (budget, self->options->budgets)
        if (budget->is_step && !settings->history)
            hpa_fail(self->pool, HPA_UNSUPPORTED,
                     "--max-step needs --history, the folder of earlier builds");
    hpa_strings paths = baseline_files(self, &settings->baselines);
    read_runs(self, &paths, &checks.baselines);
    HPA_EACH (run, checks.baselines) {
        hpa_require_whole_baseline(self->pool, run->profile);
        tell_of_run(self, run);
    }
    return checks;
}

static hpa_outcomes judge_all(job *self, const hpa_runs runs[BUILDS],
                              const previous_build *previous)
{
    hpa_comparison_call call = {{hpa_selections_of(self->pool, &runs[HPA_OLD]),
                                 hpa_selections_of(self->pool, &runs[HPA_NEWER])},
                                self->options};
    const hpa_check_result *result =
        hpa_check_budgets(self->pool, &call,
                          previous->why_no_step ? (hpa_selections){0}
                                                : hpa_selections_of(self->pool, &runs[PREVIOUS]),
                          previous->why_no_step);
    hpa_outcomes outcomes = {0};
    const hpa_check_entry *entry;
    for (size_t i = 0; (entry = hpa_check_at(result, i)); i++) {
        if (entry->warning)
            warn(self, "noisy-budget", entry->warning);
        HPA_PUSH(self->pool, outcomes, hpa_outcome_at(self->pool, result, i, row_limits(self)));
    }
    return outcomes;
}

static void write_outcomes(job *self, const hpa_runs runs[HPA_SIDES], const hpa_outcomes *outcomes,
                           const hpa_review *review)
{
    const hpa_input *input = runs[HPA_NEWER].items;
    if (self->format == AS_JUNIT) {
        hpa_output *output = open_output(self, self->pool, self->output_path);
        hpa_write_junit(output, input, outcomes);
        hpa_output_finish(output);
        remark_on_filter(self, hpa_filter_text(self->pool, input->selection));
        return;
    }
    present(self, input, hpa_check_view(input, outcomes, review),
            (presentation){.page = {HPA_DOCUMENT_PAGE, "check", "Budgets"},
                           .baseline_path = runs[HPA_OLD].count ? runs[HPA_OLD].items->path : NULL,
                           .is_comment = true});
}

/* A budget that is surely exceeded is the answer, whatever is unknown of the others. */
static int exit_status_of(const hpa_outcomes *outcomes)
{
    if (hpa_count_exceeded(outcomes))
        return EXIT_OVER_BUDGET;
    HPA_EACH (outcome, *outcomes)
        if (outcome->entry->why_undecided)
            return outcome->entry->is_cut_off ? EXIT_BAD_DATA : EXIT_USAGE;
    return EXIT_DONE;
}

static bool is_in_log(const job *self)
{
    return self->format == AS_TEXT && !self->output_path;
}

/* JUnit has no place for what concerns no single budget, so that goes to the log. */
static void tell_news(const job *self, const hpa_outcomes *outcomes, const hpa_review *review)
{
    hpa_news news = hpa_review_news(self->pool, review);
    if (self->exit_status == EXIT_DONE)
        HPA_EACH (item, news.items)
            remark(self, item->sentence.text);
    HPA_EACH (outcome, *outcomes)
        if (outcome->slack)
            remark(self, outcome->slack);
    if (review->previous.note)
        remark(self, review->previous.note);
}

/* The build's log should name the cause, wherever the result went. Like any other reason for these
 * exit codes, an undecided budget is told even under --quiet, unless the screen already has it. */
static void tell_causes(const job *self, const hpa_outcomes *outcomes)
{
    HPA_EACH (outcome, *outcomes) {
        if (outcome->entry->is_exceeded && !is_in_log(self))
            tell(&self->console, self->pool, "over budget", outcome->sentence);
        if (outcome->entry->why_undecided && self->exit_status != EXIT_OVER_BUDGET
            && !(is_in_log(self) && self->console.output_is_terminal))
            tell(&(console){0}, self->pool, "undecided", outcome->entry->why_undecided);
    }
}

void pass_gate(job *self, const gate *checks, hpa_runs runs, new_build build)
{
    HPA_EACH (run, runs)
        tell_of_run(self, run);
    /* A program may have been renamed, so the name alone is only worth a note. */
    const char *other =
        checks->baselines.count
            ? why_other_program(self->pool, checks->baselines.items, runs.items->profile)
            : NULL;
    if (other)
        remark(self, hpa_format(self->pool, "the baseline %s", other));
    previous_build previous = find_previous_build(self, checks->history, &runs, build);
    hpa_runs builds[BUILDS] = {
        [HPA_OLD] = checks->baselines, [HPA_NEWER] = runs, [PREVIOUS] = previous.runs};
    select_runs(self, builds, BUILDS, hpa_require_working_filters);
    hpa_outcomes outcomes = judge_all(self, builds, &previous);
    self->exit_status = exit_status_of(&outcomes);
    hpa_review *review = review_of(self, builds, &previous);
    /* Steps are judged last, and one without a previous build has said why. */
    if (outcomes.count && HPA_LAST(outcomes).is_step && !previous.runs.count)
        review->previous.note = NULL;
    write_outcomes(self, builds, &outcomes, review);
    if (self->format == AS_JUNIT)
        tell_news(self, &outcomes, review);
    tell_causes(self, &outcomes);
}
