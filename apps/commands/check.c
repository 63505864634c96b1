#include "views/check.h"
#include "job/command.h"
#include "job/comparison.h"
#include "job/present.h"

typedef struct {
    const char *baseline_path;
    hpa_strings maxima, growths; /* budgets, as the user wrote them */
} check_settings;

#define AT(member) offsetof(check_settings, member)

// clang-format off
static const option_info OPTIONS[] = {
    OPTION_BASELINE(AT(baseline_path)),
    {"max", 0, "METRIC[:RE]=SIZE", 0, add_string, AT(maxima),
     "A budget, for the whole or for stacks with a matching frame; repeatable"},
    {"max-growth", 0, "METRIC[:RE]=PCT%", 0, add_string, AT(growths),
     "The growth allowed over the baseline, as a percentage or a size; repeatable"},
    {0},
};
// clang-format on

typedef HPA_VEC(hpa_budget) budgets;

/* Each budget is a test with a name of its own, so one that is given twice counts once. */
static budgets requested_budgets(hpa_pool *pool, const check_settings *own)
{
    budgets all = {0};
    hpa_interner names = {0};
    for (int is_growth = 0; is_growth < 2; is_growth++) {
        HPA_EACH (text, *(is_growth ? &own->growths : &own->maxima)) {
            hpa_budget budget = hpa_parse_budget(pool, *text, is_growth);
            if (hpa_intern(pool, &names, hpa_text_of(budget.text)) == all.count)
                HPA_PUSH(pool, all, budget);
        }
    }
    if (!all.count)
        hpa_fail(pool, HPA_UNSUPPORTED,
                 "there is no budget to check; give --max peak-bytes=64MiB, or --baseline FILE "
                 "--max-growth peak-bytes=5%%, or --config FILE");
    if (own->growths.count && !own->baseline_path)
        hpa_fail(pool, HPA_UNSUPPORTED, "--max-growth needs a --baseline");
    return all;
}

/* No stack and no total. A log without a report has a warning of its own. */
static bool is_blank(const hpa_profile *profile)
{
    HPA_EACH_COLUMN (metric, profile)
        if (profile->totals[metric])
            return false;
    return !profile->records.count && !profile->facts[HPA_FACT_SUPPRESSED_BYTES]
           && !hpa_find_note(&profile->warnings, "no-report");
}

static const hpa_profile *read_whole_profile(job *self, const char *path)
{
    const hpa_profile *profile = read_silently(self, self->pool, path);
    const hpa_note *cut = hpa_find_note(&profile->warnings, HPA_CUT_OFF);
    if (cut)
        hpa_fail(self->pool, HPA_BAD_INPUT, "%s; a cut-off profile cannot pass a check",
                 cut->message);
    tell_warnings(self, profile);
    if (is_blank(profile))
        remark(self, hpa_format(self->pool,
                                "%s records no allocation; was it a wrapper script, a static "
                                "binary or another allocator?",
                                hpa_input_name(path)));
    return profile;
}

static void run_check(job *self, const void *settings)
{
    const check_settings *own = settings;
    budgets all = requested_budgets(self->pool, own);
    const char *path = self->inputs.items[0];
    const hpa_profile *profile = read_whole_profile(self, path),
                      *old =
                          own->baseline_path ? read_whole_profile(self, own->baseline_path) : NULL;
    comparison *both = start_comparison(self);
    include_profile(both, profile);
    if (old)
        include_profile(both, old);
    hpa_input input = select_included(both, self->pool, path, profile);
    const hpa_selection *baseline =
        old ? select_included(both, self->pool, own->baseline_path, old).selection : NULL;
    hpa_require_working_filters(self->pool, input.selection);
    finish_comparison(both);
    hpa_outcomes outcomes = {0};
    HPA_EACH (budget, all)
        HPA_PUSH(self->pool, outcomes,
                 hpa_outcome_of(&input, hpa_judge(self->pool, *budget, input.selection, baseline),
                                row_limits(self)));

    if (self->format == AS_JUNIT) {
        hpa_output *output = open_output(self, self->pool, self->output_path);
        hpa_write_junit(output, &input, &outcomes);
        hpa_output_finish(output);
    } else {
        present(self, &input, hpa_check_view(&input, &outcomes),
                (presentation){.page = {HPA_DOCUMENT_PAGE, "check", "Budgets"},
                               .baseline_path = own->baseline_path,
                               .is_comment = true});
    }
    /* The build's log should name the cause, wherever the result went. */
    bool is_in_log = self->format == AS_TEXT && !self->output_path;
    HPA_EACH (outcome, outcomes) {
        if (!outcome->verdict->is_exceeded)
            continue;
        self->exit_status = EXIT_OVER_BUDGET;
        if (!is_in_log)
            tell(&self->console, self->pool, "over budget", outcome->message);
    }
}

const command_info check_command = {
    .name = "check",
    .purpose = "Whether budgets hold; exits with 1 if one does not",
    .answers = WHAT_CHANGED,
    .gloss = "budgets, as a gate for CI",
    .examples = "check massif.out.123 --max peak-bytes=64MiB --max 'peak-bytes:Cache::=8MiB'\n"
                "check massif.out.123 --baseline base.hpz --max-growth peak-bytes=5% -o junit.xml",
    .operands = "FILE",
    .most_inputs = 1,
    .formats = DOCUMENT_FORMATS | HPA_BIT(AS_JUNIT),
    .refuses = "snapshot|at",
    .ignores = "metric",
    .options = OPTIONS,
    .settings_size = sizeof(check_settings),
    .run = run_check,
};
