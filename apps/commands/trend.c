#include "views/trend.h"
#include "job/command.h"
#include "job/comparison.h"
#include "job/present.h"
#include "report/trend_page.h"

typedef struct {
    const char *title;
} trend_settings;

// clang-format off
static const option_info OPTIONS[] = {
    OPTION_TITLE(offsetof(trend_settings, title)),
    {0},
};
// clang-format on

static const double USUAL_THRESHOLD = 1;

/* Only two builds are in memory at a time. The last one stays, in `latest`. */
static hpa_history *read_history(job *self, comparison *builds, hpa_input *latest)
{
    hpa_history *history = hpa_history_new(self->pool, self->options->choices[0].metric);
    hpa_input previous = {0};
    bool has_told_of_profilers = false;
    HPA_EACH (path, self->inputs) {
        hpa_pool *pool = hpa_pool_new(self->pool);
        const hpa_profile *profile = read_included(builds, pool, *path);
        tell_warnings(self, profile);
        hpa_input input = select_included(builds, pool, *path, profile);
        hpa_add_build(history, hpa_input_name(input.path), previous.selection, input.selection);
        const char *profiler = profile->properties[HPA_PROPERTY_PROFILER],
                   *first = history->units->properties[HPA_PROPERTY_PROFILER];
        if (!hpa_same(profiler, first) && !has_told_of_profilers) {
            has_told_of_profilers = true;
            warn(self, "mixed-profilers",
                 hpa_format(pool,
                            "%s was recorded by %s and the builds before it by %s; a change there "
                            "may be the profiler's",
                            hpa_input_name(*path), profiler, first));
        }
        if (previous.pool)
            hpa_pool_free(previous.pool);
        previous = input;
    }
    finish_comparison(builds);
    *latest = previous;
    return history;
}

static const hpa_selection *read_again(const job *self, comparison *builds, hpa_pool *pool,
                                       size_t build)
{
    const char *path = self->inputs.items[build];
    return select_included(builds, pool, path, read_included(builds, pool, path)).selection;
}

/* The history has no stacks, so the builds on either side of each change are read again. */
static void explain_changes(const job *self, comparison *builds, hpa_trend *trend)
{
    hpa_trend_change *changes = trend->changes.items;
    for (size_t i = 0; i < trend->changes.count;) {
        hpa_pool *pool = hpa_pool_new(self->pool);
        size_t first = changes[i].shift.first, last = changes[i].shift.last;
        const hpa_selection *before = read_again(self, builds, pool, first - 1),
                            *after = read_again(self, builds, pool, last);
        /* One cause often shows in several metrics. */
        do
            hpa_explain_change(trend->history, &changes[i++], before, after);
        while (i < trend->changes.count && changes[i].shift.first == first
               && changes[i].shift.last == last);
        hpa_pool_free(pool);
    }
}

static void run_trend(job *self, const void *settings)
{
    comparison *builds = compare_all_inputs(self);
    hpa_input latest;
    hpa_trend trend = hpa_trend_of(self->pool, read_history(self, builds, &latest),
                                   hpa_setting_or(self->options->threshold, USUAL_THRESHOLD));
    explain_changes(self, builds, &trend);
    if (self->format == AS_HTML) {
        hpa_report_options page = {.title = ((const trend_settings *)settings)->title,
                                   .limits.top = self->options->top};
        hpa_output *output = open_output(self, self->pool, self->output_path);
        hpa_write_trend_page(output, &trend, &page, &self->warnings);
        hpa_output_finish(output);
        return;
    }
    present(self, &latest, hpa_trend_view(self->pool, &trend, row_limits(self), &latest.repeated),
            (presentation){.is_comment = true});
}

const command_info trend_command = {
    .name = "trend",
    .purpose = "Steps and slow drifts over many builds, each with its build and its site",
    .answers = WHAT_CHANGED,
    .gloss = "which build did it",
    .examples = "trend history/*.hpz\n"
                "trend history/*.hpz -o trend.html",
    .operands = "FILE...",
    .most_inputs = SIZE_MAX,
    .formats = DOCUMENT_FORMATS,
    .refuses = "snapshot|at",
    .options = OPTIONS,
    .settings_size = sizeof(trend_settings),
    .run = run_trend,
};
