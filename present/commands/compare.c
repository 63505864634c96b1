/* The commands that compare: `diff` and `check`. */
#include "commands/commands.h"
#include "commands/present.h"
#include "views/comparisons.h"

void hpa_run_diff(hpa_job *job)
{
    const hpa_strings *inputs = &job->request->inputs;
    hpa_scene old = hpa_job_scene(job, inputs->items[0]);
    hpa_scene newer = inputs->count > 1 ? hpa_job_scene(job, inputs->items[1]) : old;
    hpa_present(job, &newer, "diff", hpa_diff_view(&old, &newer));
}

typedef HPA_VEC(hpa_budget) budgets;

/* Each budget is a test with a name of its own, so one that is given twice counts once. */
static budgets requested_budgets(const hpa_job *job)
{
    const hpa_request *request = job->request;
    budgets all = {0};
    hpa_interner names = {0};
    for (int is_growth = 0; is_growth < 2; is_growth++) {
        HPA_EACH (text, *(is_growth ? &request->growths : &request->maxima)) {
            hpa_budget budget = hpa_parse_budget(job->pool, *text, is_growth);
            if (hpa_intern(job->pool, &names, hpa_text_of(budget.text)) == all.count)
                HPA_PUSH(job->pool, all, budget);
        }
    }
    if (!all.count)
        hpa_fail(job->pool, HPA_UNSUPPORTED,
                 "there is no budget to check; give --max peak-bytes=64MiB, or --baseline FILE "
                 "--max-growth peak-bytes=5%%, or --config FILE");
    if (request->growths.count && !request->baseline_path)
        hpa_fail(job->pool, HPA_UNSUPPORTED, "--max-growth needs a --baseline");
    return all;
}

static hpa_scene whole_scene(hpa_job *job, const char *path)
{
    /* The cut is told once, as the error. */
    hpa_request silent = *job->request;
    silent.tell = NULL;
    hpa_job reading = *job;
    reading.request = &silent;
    const hpa_profile *profile = hpa_job_read(&reading, job->pool, path);
    job->warnings = reading.warnings;
    const hpa_note *cut = hpa_find_note(&profile->warnings, HPA_CUT_OFF);
    if (cut)
        hpa_fail(job->pool, HPA_BAD_INPUT, "%s; a cut-off profile cannot pass a check",
                 cut->message);
    HPA_EACH (warning, profile->warnings)
        if (job->request->tell)
            job->request->tell(job->pool, "warning", warning->message);
    if (!profile->records.count)
        hpa_job_remark(job, hpa_format(job->pool,
                                       "%s records no allocation; was it a wrapper script, a "
                                       "static binary or another allocator?",
                                       hpa_input_name(path)));
    return hpa_scene_of(job->pool, job->request, path, profile);
}

void hpa_run_check(hpa_job *job)
{
    const hpa_request *request = job->request;
    budgets all = requested_budgets(job);
    hpa_scene scene = whole_scene(job, request->inputs.items[0]);
    const hpa_selection *baseline =
        request->baseline_path ? whole_scene(job, request->baseline_path).selection : NULL;
    hpa_require_working_filters(job->pool, scene.selection);
    hpa_outcomes outcomes = {0};
    HPA_EACH (budget, all)
        HPA_PUSH(job->pool, outcomes,
                 hpa_outcome_of(&scene, hpa_judge(job->pool, *budget, scene.selection, baseline)));

    if (request->format == HPA_AS_JUNIT) {
        hpa_output *output = hpa_job_output(job, request->output_path, false);
        hpa_write_junit(output, &scene, &outcomes);
        hpa_output_finish(output);
    } else {
        hpa_present(job, &scene, "check", hpa_check_view(&scene, &outcomes));
    }
    /* The build's log should name the cause, wherever the result went. */
    bool is_in_log = request->format == HPA_AS_TEXT && !request->output_path;
    HPA_EACH (outcome, outcomes) {
        job->budget_is_exceeded = job->budget_is_exceeded || outcome->verdict->is_exceeded;
        if (outcome->verdict->is_exceeded && !is_in_log && request->tell)
            request->tell(job->pool, "over budget", outcome->message);
    }
}
