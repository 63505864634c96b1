#include "job/command.h"
#include "job/comparison.h"
#include "job/page_folder.h"
#include "job/present.h"
#include "job/previous_build.h"
#include "job/series.h"

#define AT(member) offsetof(hpa_report_options, member)

// clang-format off
static const hpa_option_info OPTIONS[] = {
    OPTION_BASELINE(AT(baseline_path)),
    OPTION_HISTORY(AT(history)),
    OPTION_TITLE(AT(title)),
    {"notes", 0, "FILE", HPA_OPTION_IS_PATH | HPA_OPTION_IS_READ, hpa_set_string, AT(notes_path),
     "Include this Markdown file"},
    {"source-root", 0, "DIR", HPA_OPTION_IS_PATH, hpa_set_string, AT(source_root),
     "Show the source of the functions that allocate most, and of their callers, from files under DIR"},
    {"source-url", 0, "TEMPLATE", 0, hpa_set_string, AT(source_url),
     "Link each file:line; {file} and {line} are filled in"},
    OPTION_SORT,
    OPTION_SIZES(AT(binning)),
    OPTION_OPEN_BIN(AT(open_bin)),
    OPTION_HEAP_ADMIN(AT(heap_admin)),
    {0},
};
// clang-format on

typedef struct {
    job *job;
    hpa_report_options options;
    page_folder pages;
    const hpa_profile *baseline; /* NULL for none */
    comparison *comparison;
} report_run;

static void add_page(report_run *self, const char *path, hpa_input input, bool ends_comparison)
{
    hpa_input old;
    if (self->baseline)
        old = select_included(self->comparison, input.pool, self->options.baseline_path,
                              self->baseline);
    if (ends_comparison && self->comparison)
        finish_comparison(self->comparison);
    self->options.previous_build = previous_build_section(self->job, self->options.history, &input,
                                                          self->baseline ? &old : NULL);
    write_page(&self->pages, path, &input, self->baseline ? &old : NULL);
}

/* The inputs from `later` on are read a first time here, and again for their pages. */
static void decide_wrappers(report_run *self, const hpa_profile *first, size_t later)
{
    self->comparison = start_comparison(self->job);
    include_profile(self->comparison, first);
    if (self->baseline)
        include_profile(self->comparison, self->baseline);
    for (size_t i = later; i < self->job->inputs.count; i++)
        include_file(self->comparison, self->job->inputs.items[i]);
}

typedef struct {
    report_run *folder;
    size_t input;
    const hpa_profile *profile;
    hpa_input series;
    bool is_series;
} page_task;

static void try_series(hpa_pool *pool, void *argument)
{
    page_task *task = argument;
    job *work = task->folder->job;
    task->is_series = read_if_series(
        work, task->profile ? task->profile : read_without_span(work, pool, work->inputs.items[0]),
        &task->series);
}

/* With a bad dump in a series the others get a page each, and the index tells of that one. */
static void look_for_series(hpa_pool *pool, page_task *task)
{
    if (!hpa_attempt(pool, try_series, task) && hpa_failure(pool)->status != HPA_BAD_INPUT)
        hpa_fail_again(pool);
}

static void add_input(hpa_pool *pool, void *argument)
{
    page_task *task = argument;
    report_run *self = task->folder;
    const hpa_strings *paths = &self->job->inputs;
    const char *path = paths->items[task->input];
    /* A single dump has no span, so it cannot be read with the one that is meant for its series. */
    bool looks_first = self->job->options->has_span && paths->count > 1 && !is_pipe(path);
    if (!task->input && looks_first)
        look_for_series(pool, task);
    if (!task->is_series)
        task->profile = self->comparison ? read_included(self->comparison, pool, path)
                                         : read_silently(self->job, pool, path);
    if (!task->input && !looks_first)
        look_for_series(pool, task);
    if (task->is_series) {
        self->pages.index = NULL;
        self->options.is_one_of_many = false;
        if (self->baseline) {
            decide_wrappers(self, task->series.profile, paths->count);
            task->series.selection =
                select_input(self->job, task->series.pool, path, task->series.profile).selection;
        }
        add_page(self, path, task->series, false);
        return;
    }
    if (!self->comparison && (self->baseline || self->pages.index))
        decide_wrappers(self, task->profile, task->input + 1);
    tell_warnings(self->job, task->profile);
    add_page(self, path,
             self->comparison ? select_included(self->comparison, pool, path, task->profile)
                              : select_input(self->job, pool, path, task->profile),
             task->input + 1 == paths->count);
}

/* A series of dumps gets one page, and other profiles one each. Each has a pool of its own, so that
 * many take no more memory than the largest. */
static void add_pages(report_run *self)
{
    job *work = self->job;
    HPA_VEC(hpa_error) errors = {0};
    page_task task = {.folder = self};
    for (; task.input < work->inputs.count && !task.is_series; task.input++) {
        hpa_pool *pool = hpa_pool_new(work->pool);
        if (!hpa_attempt(pool, add_input, &task))
            HPA_PUSH(work->pool, errors,
                     list_failure(&self->pages, work->inputs.items[task.input]));
        hpa_pool_free(pool);
    }
    /* If none works, an option is likely to blame, and an index would be of no use. */
    if (errors.count == work->inputs.count)
        require_success(work->pool, false, errors.items);
    HPA_EACH (error, errors) {
        print_error(error);
        work->exit_status = EXIT_BAD_DATA;
    }
}

static void run_report(job *self, const void *settings)
{
    report_run folder = {.job = self, .options = *(const hpa_report_options *)settings};
    hpa_report_options *options = &folder.options, shared = page_options(self);
    options->choice = shared.choice;
    options->limits = shared.limits;
    options->sort_by_name = shared.sort_by_name;
    options->leaks_by_stack = shared.leaks_by_stack;
    if (options->baseline_path)
        folder.baseline = read_profile(self, self->pool, options->baseline_path);
    options->baseline_path = published_path(publication_of(self), options->baseline_path);
    options->is_one_of_many = self->inputs.count > 1;
    folder.pages = start_pages(self, options);
    add_pages(&folder);
    finish_pages(&folder.pages);
}

const command_info report_command = {
    .name = "report",
    .purpose = "Writes a report as a static HTML page",
    .answers = HOW_TO_SHARE,
    .gloss = "write an HTML report",
    .examples = "report massif.out.123 -o report.html\n"
                "report --baseline base.hpz massif.out.123 -o report/",
    .operands = "FILE...",
    .most_inputs = SIZE_MAX,
    .formats = HPA_BIT(AS_HTML),
    .usual_format = AS_HTML,
    .ignores = HPA_SETS_FORMAT | HPA_SETS_WIDTH | HPA_SETS_COLOR,
    .options = OPTIONS,
    .settings_size = sizeof(hpa_report_options),
    .follows_filters = true,
    .run = run_report,
};
