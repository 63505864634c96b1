#include "views/trend.h"
#include "job/command.h"
#include "job/comparison.h"
#include "job/present.h"
#include "job/trend_builds.h"
#include "report/trend_page.h"

typedef struct {
    const char *title;
} trend_settings;

// clang-format off
static const hpa_option_info OPTIONS[] = {
    OPTION_TITLE(offsetof(trend_settings, title)),
    {0},
};
// clang-format on

static void free_trend(void *trend)
{
    hpa_trend_free(trend);
}

/* Only two builds are in memory at a time. The last one stays, in `latest`. */
static hpa_trend_result *read_trend(job *self, comparison *builds, const hpa_strings *paths,
                                    hpa_input *latest)
{
    hpa_error error;
    hpa_trend_result *trend = hpa_trend_new(self->options, &error);
    require_success(self->pool, trend, &error);
    hpa_own(self->pool, trend, free_trend);
    hpa_input previous = {0};
    HPA_EACH (path, *paths) {
        hpa_pool *pool = hpa_pool_new(self->pool);
        const hpa_profile *profile = read_included(builds, pool, *path);
        tell_warnings(self, profile);
        hpa_input input = select_included(builds, pool, *path, profile);
        require_success(pool,
                        hpa_trend_add(trend, hpa_input_name(input.path), previous.selection,
                                      input.selection, &error),
                        &error);
        if (previous.pool)
            hpa_pool_free(previous.pool);
        previous = input;
    }
    finish_comparison(builds);
    *latest = previous;
    require_success(self->pool, hpa_trend_finish(trend, &error), &error);
    return trend;
}

static const hpa_selection *read_again(comparison *builds, hpa_pool *pool, const char *path)
{
    return select_included(builds, pool, path, read_included(builds, pool, path)).selection;
}

/* A trend keeps no stacks, so the builds on either side of each change are read again. */
static void explain_changes(const job *self, comparison *builds, const hpa_strings *paths,
                            hpa_trend *trend)
{
    hpa_error error;
    size_t index = 0;
    for (const hpa_trend_change *change = hpa_trend_at(trend, 0); change;) {
        hpa_pool *pool = hpa_pool_new(self->pool);
        size_t first = change->shift.first, last = change->shift.last;
        const hpa_selection *before = read_again(builds, pool, paths->items[first - 1]),
                            *after = read_again(builds, pool, paths->items[last]);
        /* One cause often shows in several metrics. */
        do {
            require_success(pool, hpa_trend_explain(trend, index, before, after, &error), &error);
            change = hpa_trend_at(trend, ++index);
        } while (change && change->shift.first == first && change->shift.last == last);
        hpa_pool_free(pool);
    }
}

static void run_trend(job *self, const void *settings)
{
    comparison *builds = start_comparison(self);
    hpa_strings paths = choose_trend_builds(self, builds);
    hpa_input latest;
    hpa_trend_result *trend = read_trend(self, builds, &paths, &latest);
    explain_changes(self, builds, &paths, trend);
    if (self->format == AS_HTML) {
        hpa_report_options page = {.title = ((const trend_settings *)settings)->title,
                                   .limits.top = self->options->top};
        hpa_output *output = open_output(self, self->pool, self->output_path);
        hpa_write_trend_page(output, trend, &page, &self->warnings);
        hpa_output_finish(output);
        return;
    }
    present(self, &latest, hpa_trend_view(self->pool, trend, row_limits(self), &latest.repeated),
            (presentation){.is_comment = true});
}

const command_info trend_command = {
    .name = "trend",
    .purpose = "Finds the builds in which memory jumped or crept up, and the code responsible",
    .answers = WHAT_CHANGED,
    .gloss = "follow memory over builds",
    .examples = "trend history/*.hpz\n"
                "trend history/*.hpz -o trend.html",
    .operands = "FILE...",
    .most_inputs = SIZE_MAX,
    .formats = DOCUMENT_FORMATS,
    .refuses = HPA_SETS_MOMENT,
    .options = OPTIONS,
    .settings_size = sizeof(trend_settings),
    .run = run_trend,
};
