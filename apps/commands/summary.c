#include "views/summary.h"
#include "base/shell.h"
#include "job/command.h"
#include "job/comparison.h"
#include "job/present.h"
#include "job/results.h"
#include "job/series.h"
#include "render/terminal.h"
#include "views/input_list.h"

#define AT(member) offsetof(hpa_summary_options, member)

// clang-format off
static const hpa_option_info OPTIONS[] = {
    OPTION_CHART_COLUMNS(AT(chart.columns)),
    OPTION_CHART_ROWS(AT(chart.rows)),
    OPTION_HEAP_ADMIN(AT(heap_admin)),
    {"files-are", 0, "dumps", 0, NULL, 0,
     "Read the files as one timeline, since they are heap dumps of one process"},
    {0},
};
// clang-format on

/* Several files of one process are a series, and adding them up would count its memory again. */
static bool is_one_process(const hpa_profile *one, const hpa_profile *other)
{
    return hpa_is_dump(one) && hpa_is_dump(other) && one->coverage.pid == other->coverage.pid;
}

typedef struct {
    hpa_input_list list;
    hpa_input largest;
    bool is_series;
} processes;

/* Only the largest so far stays in memory. */
static processes read_processes(job *self)
{
    processes all = {.is_series = true};
    uint64_t most = 0;
    comparison *inputs = compare_all_inputs(self);
    HPA_EACH (path, self->inputs) {
        hpa_pool *pool = hpa_pool_new(self->pool);
        hpa_input input = read_included_input(inputs, pool, *path), other = input;
        hpa_list_input(self->pool, &all.list, "File", &input, self->options->choices);
        all.is_series &=
            is_one_process(input.profile, all.largest.pool ? all.largest.profile : input.profile);
        if (!all.largest.pool || HPA_LAST(all.list.values) > most) {
            most = HPA_LAST(all.list.values);
            other = all.largest;
            all.largest = input;
        }
        if (other.pool)
            hpa_pool_free(other.pool);
    }
    finish_comparison(inputs);
    return all;
}

static void list_processes(job *self, hpa_document *summary, const processes *all)
{
    hpa_buffer files = {0};
    HPA_EACH (path, self->inputs)
        hpa_append_item(self->pool, &files, " ",
                        hpa_shell_path(self->pool, published_path(publication_of(self), *path)));
    /* A longer list would fill the screen, and the reader has just typed the pattern for it. */
    const char *operands = files.count <= HPA_USUAL_COLUMNS * 2 / 3
                               ? hpa_buffer_string(self->pool, &files)
                               : "FILE...";
    const char *text = hpa_format(
        self->pool, "The largest, %s, is shown below. %s:", hpa_input_name(all->largest.path),
        all->is_series ? "To see what grows from dump to dump" : "To add them all up");
    hpa_prepend_input_list(
        summary, &all->list, "processes", text,
        hpa_format(self->pool,
                   all->is_series ? "hpanalyze growth %s" : "hpanalyze merge %s -o all.hpz",
                   operands));
}

static void run_summary(job *self, const void *settings)
{
    hpa_summary_options options = *(const hpa_summary_options *)settings;
    options.shows_all_findings = self->options->top.is_given;
    bool has_many = self->inputs.count > 1 && self->options->files_are != HPA_DUMPS;
    options.reserved_lines = has_many ? HPA_INPUT_LIST_LINES + 1 : 0;
    processes all = has_many ? read_processes(self) : (processes){0};
    hpa_input input = has_many ? all.largest : read_timeline(self);
    if (has_many && (self->format == AS_HTML || self->format == AS_CSV))
        remark(self,
               hpa_format(self->pool, "this shows the largest, %s", hpa_input_name(input.path)));
    if (self->format == AS_HTML) {
        hpa_report_options page = page_options(self);
        page.heap_admin = options.heap_admin;
        present_section(self, &input, HPA_SUMMARY_PAGE, &page);
    } else {
        hpa_document *summary = hpa_summary_view(&input, find_sites(self, &input), &options);
        if (has_many)
            list_processes(self, summary, &all);
        present(self, &input, summary, (presentation){.is_one_screen = true});
    }
}

const command_info summary_command = {
    .name = "summary",
    .purpose = "Shows how much memory a program used, when, and in which code (the default)",
    .answers = WHO_HOLDS_IT,
    .gloss = "an overview (the default)",
    .examples = "massif.out.123\n"
                "massif.out.*\n"
                "summary dhat.out.123 --metric total-bytes\n"
                "massif.out.123 --alloc-fn 'pool_*' --format json",
    .operands = "FILE...",
    .most_inputs = SIZE_MAX,
    .formats = DOCUMENT_FORMATS,
    .options = OPTIONS,
    .settings_size = sizeof(hpa_summary_options),
    .follows_filters = true,
    .skips_rates = true,
    .run = run_summary,
};
