#include "base/file_tree.h"
#include "job/command.h"
#include "job/comparison.h"
#include "job/page_folder.h"
#include "job/present.h"
#include "job/series.h"
#include "report/index.h"
#include "report/page.h"
#include "report/templates.h"
#include "transform/frame_pattern.h"

#include <stdio.h>

#define AT(member) offsetof(hpa_report_options, member)

// clang-format off
static const hpa_option_info OPTIONS[] = {
    OPTION_BASELINE(AT(baseline_path)),
    OPTION_TITLE(AT(title)),
    {"notes", 0, "FILE", HPA_OPTION_IS_PATH | HPA_OPTION_IS_READ, hpa_set_string, AT(notes_path),
     "Include this Markdown file"},
    {"source-root", 0, "DIR", HPA_OPTION_IS_PATH, hpa_set_string, AT(source_root),
     "Show the source of the largest sites and their callers, from files under DIR"},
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
    hpa_index_page *index;       /* NULL for a single profile */
    comparison *comparison;
} report_run;

static void add_page(report_run *self, hpa_input input, bool ends_comparison, const char *name)
{
    hpa_pool *pool = input.pool;
    hpa_input old;
    const hpa_input *baseline = NULL;
    hpa_notes warnings = {0};
    if (self->baseline) {
        old = select_included(self->comparison, pool, self->options.baseline_path, self->baseline);
        baseline = &old;
        HPA_EACH (warning, self->baseline->warnings)
            HPA_PUSH(pool, warnings, *warning);
    }
    if (ends_comparison && self->comparison)
        finish_comparison(self->comparison);
    HPA_EACH (warning, self->job->warnings)
        if (hpa_same(warning->code, HPA_UNMATCHED_PATTERN))
            HPA_PUSH(pool, warnings, *warning);
    HPA_EACH (warning, input.profile->warnings)
        HPA_PUSH(pool, warnings, *warning);
    warnings = published_notes(publication_of(self->job), &warnings);
    if (self->pages.directory || !self->index) {
        hpa_output *output = open_page(&self->pages, pool, name);
        hpa_write_html_report(output,
                              &(hpa_page_content){&input, baseline, &warnings, &self->options},
                              self->pages.directory != NULL);
        hpa_output_finish(output);
    }
    if (self->index)
        hpa_add_to_index(self->index, &input, baseline, self->pages.directory ? name : NULL);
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
    (void)pool;
    page_task *task = argument;
    task->is_series = read_if_series(task->folder->job, task->profile, &task->series);
}

static void add_input(hpa_pool *pool, void *argument)
{
    page_task *task = argument;
    report_run *self = task->folder;
    const hpa_strings *paths = &self->job->inputs;
    const char *path = paths->items[task->input];
    task->profile = self->comparison ? read_included(self->comparison, pool, path)
                                     : read_silently(self->job, pool, path);
    /* With a bad dump in a series the others get a page each, and the index tells of that one. */
    if (!task->input && !hpa_attempt(pool, try_series, task)
        && hpa_failure(pool)->status != HPA_BAD_INPUT)
        hpa_fail_again(pool);
    if (task->is_series) {
        self->index = NULL;
        self->options.is_one_of_many = false;
        if (self->baseline) {
            decide_wrappers(self, task->series.profile, paths->count);
            task->series.selection =
                select_input(self->job, task->series.pool, path, task->series.profile).selection;
        }
        add_page(self, task->series, false, HPA_INDEX_NAME);
        return;
    }
    if (!self->comparison && (self->baseline || self->index))
        decide_wrappers(self, task->profile, task->input + 1);
    tell_warnings(self->job, task->profile);
    add_page(self,
             self->comparison ? select_included(self->comparison, pool, path, task->profile)
                              : select_input(self->job, pool, path, task->profile),
             task->input + 1 == paths->count,
             self->index ? page_name(&self->pages, path) : HPA_INDEX_NAME);
}

/* The index lists a profile that cannot be read or shown. Any other failure ends the command. */
static hpa_error list_failure(report_run *self, const char *path)
{
    hpa_pool *pool = self->job->pool;
    hpa_error error = *hpa_failure(pool);
    if (!self->index || (error.status != HPA_BAD_INPUT && error.status != HPA_UNSUPPORTED))
        hpa_fail_again(pool);
    if (!strstr(error.message, hpa_input_name(path)))
        (void)snprintf(error.message, sizeof error.message, "%s",
                       hpa_format(pool, "%s: %s", hpa_input_name(path), error.message));
    hpa_add_failure_to_index(self->index, published_path(publication_of(self->job), path),
                             published_text(publication_of(self->job), error.message));
    return error;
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
            HPA_PUSH(work->pool, errors, list_failure(self, work->inputs.items[task.input]));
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
    const char *path = self->output_path;
    report_run folder = {
        .job = self, .pages.job = self, .options = *(const hpa_report_options *)settings};
    hpa_report_options *options = &folder.options, shared = page_options(self);
    options->choice = shared.choice;
    options->limits = shared.limits;
    options->sort_by_name = shared.sort_by_name;
    options->leaks_by_stack = shared.leaks_by_stack;
    if (path && hpa_ends(hpa_text_of(path), "/"))
        folder.pages.directory = path;
    else if (path && hpa_is_directory(path))
        folder.pages.directory = hpa_format(self->pool, "%s/", path);
    if (options->baseline_path)
        folder.baseline = read_profile(self, self->pool, options->baseline_path);
    options->baseline_path = published_path(publication_of(self), options->baseline_path);
    options->is_one_of_many = self->inputs.count > 1;
    if (options->is_one_of_many)
        folder.index = hpa_index_page_new(self->pool, options);
    add_pages(&folder);
    if (folder.pages.directory) {
        write_asset(&folder.pages, HPA_STYLESHEET_NAME, hpa_report_css);
        write_asset(&folder.pages, HPA_SCRIPT_NAME, hpa_report_js);
    }
    if (!folder.index)
        return;
    hpa_output *output = open_page(&folder.pages, self->pool, HPA_INDEX_NAME);
    hpa_write_index(output, folder.index, &self->warnings, folder.pages.directory != NULL);
    hpa_output_finish(output);
    if (!folder.pages.directory)
        remark(self, "one file holds only the index; -o DIR/ adds a report for each profile");
}

const command_info report_command = {
    .name = "report",
    .purpose = "A static HTML report",
    .answers = HOW_TO_SHARE,
    .gloss = "a static HTML page",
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
