#include "analysis/verdict.h"
#include "base/shell.h"
#include "job/command.h"
#include "job/export.h"
#include "job/gate.h"
#include "job/present.h"
#include "job/results.h"
#include "record/process.h"
#include "record/recording.h"
#include "views/input_list.h"
#include "views/summary.h"
#include "writers/formats.h"

typedef struct {
    profiler_kind profiler;
    size_t repeats;
    hpa_labels labels;
    gate_settings gate;
} run_settings;

static void set_repeats(job *self, const option_info *option, void *field, const char *value)
{
    enum { MOST_RUNS = 1000 };
    *(size_t *)field = (size_t)hpa_option_number(
        self->pool, (hpa_named_option){option->name, value}, 1, MOST_RUNS);
}

#define AT(member) offsetof(run_settings, member)

// clang-format off
static const option_info OPTIONS[] = {
    {"with", 0, PROFILER_NAMES, 0, set_choice, AT(profiler),
     "The profiler (default: heaptrack, else one of Valgrind's)"},
    {"repeat", 0, "N", 0, set_repeats, AT(repeats),
     "Record N runs; budgets are judged on their medians"},
    OPTION_TO,
    OPTION_LABEL(AT(labels)),
    OPTIONS_OF_GATE(AT(gate)),
    {0},
};
// clang-format on

/* What -o names. Unless it is the result, the result goes to standard output as well. */
typedef struct {
    enum { KEEPS_NOTHING, KEEPS_PROFILE, KEEPS_REPORT } kind;
    const char *path;
    bool is_hpz;
    const hpa_labels *labels;
} keeping;

static keeping settle_output(job *self, const hpa_labels *labels)
{
    keeping kept = {.path = self->output_path, .labels = labels};
    if (kept.path && self->format == AS_HTML) {
        kept.kind = KEEPS_REPORT;
        self->format = AS_TEXT;
    } else if (self->options->target_format && !kept.path) {
        hpa_fail(self->pool, HPA_UNSUPPORTED,
                 "standard output is the program's; name a file with -o");
    } else if (kept.path
               && (self->options->target_format || hpa_format_of_output(self->pool, kept.path)
                   || !format_of_path(self->pool, kept.path))) {
        kept.kind = KEEPS_PROFILE;
        kept.is_hpz = hpa_same(settle_target(self, "hpz")->name, "hpz");
    }
    require_place_for_labels(self, labels, kept.is_hpz);
    if (kept.kind != KEEPS_NOTHING) {
        self->output_path = NULL;
        attach_console(&self->console, true);
    }
    return kept;
}

/* A recording that is not whole says so wherever it goes, and no gate passes on it. */
static void mark_shortfalls(job *self, const recording *run, const profiler *tool, bool was_chosen)
{
    hpa_profile *profile = (hpa_profile *)run->processes.items[0].profile;
    if (run->failure)
        hpa_omit(profile, HPA_CUT_OFF,
                 hpa_format(self->pool, "%s, so its recording may not be whole", run->failure));
    if (!run->missed_children)
        return;
    const char *message =
        hpa_format(self->pool,
                   "%s started other processes, which %s does not follow; --with dhat "
                   "records them, and --with heaptrack does without them",
                   self->inputs.items[0], tool->title);
    if (was_chosen)
        hpa_warn(profile, "children-not-recorded", message);
    else
        hpa_omit(profile, HPA_CUT_OFF, message);
}

/* One run: what its processes held in sum. */
typedef struct {
    recording recorded;
    const hpa_profile *sum;
} whole_run;
typedef HPA_VEC(whole_run) whole_runs;

static const hpa_profile *sum_of_processes(job *self, const recording *run)
{
    if (run->processes.count == 1)
        return run->processes.items[0].profile;
    hpa_merge *merge = start_merge(self);
    HPA_EACH (process, run->processes)
        add_to_merge(self, merge, process->profile, process->name);
    return finish_merge(self, merge);
}

static whole_runs record_runs(job *self, const run_settings *own, profiler_kind wanted,
                              bool compares)
{
    const char *name = self->inputs.items[0], *program = find_program(self->pool, name);
    if (!program)
        hpa_fail(self->pool, HPA_UNSUPPORTED, "cannot run %s: there is no such executable file%s",
                 name, strchr(name, '/') ? "" : " on the PATH");
    profiler tool = choose_profiler(self->pool, wanted, program, compares);
    tell(&self->console, self->pool, "recording", recording_command(self, &tool));
    if (tool.reason)
        remark(self, hpa_format(self->pool, "%s: %s", name, tool.reason));
    whole_runs runs = {0};
    do {
        recording run = record(self, &tool, program);
        if (run.failure) {
            self->exit_status = EXIT_PROGRAM_FAILED;
            /* Not even --quiet hides this. */
            tell(&(console){0}, self->pool, "failed", run.failure);
        }
        mark_shortfalls(self, &run, &tool, own->profiler == HEAPTRACK);
        HPA_PUSH(self->pool, runs, (whole_run){run, sum_of_processes(self, &run)});
    } while (runs.count < own->repeats && self->exit_status == EXIT_DONE);
    return runs;
}

/* The middle one by the usual metric; after a failure, the one that failed. */
static size_t typical_run(const job *self, const whole_runs *runs)
{
    if (HPA_LAST(*runs).recorded.failure)
        return runs->count - 1;
    double *totals = HPA_NEW(self->pool, double, runs->count);
    for (size_t i = 0; i < runs->count; i++) {
        const hpa_profile *sum = runs->items[i].sum;
        totals[i] = (double)sum->totals[hpa_preferred_metric(sum->metrics)];
    }
    return hpa_middle_run(totals, runs->count);
}

/* "kept.hpz" for the first, then "kept.2.hpz" and so on. */
static const char *numbered_path(hpa_pool *pool, const char *path, size_t number)
{
    const char *name = hpa_base_name(path), *dot = *name ? strrchr(name + 1, '.') : NULL;
    int stem = dot ? (int)(dot - path) : (int)strlen(path);
    return number == 1 ? path : hpa_format(pool, "%.*s.%zu%s", stem, path, number, path + stem);
}

/* NULL unless the name has a "%p", which stands for the process's id. */
static const char *process_path(hpa_pool *pool, const char *path, const recorded_process *process)
{
    const char *mark = strstr(path, "%p");
    return mark ? hpa_format(pool, "%.*s%" PRIu64 "%s", (int)(mark - path), path, process->id,
                             mark + strlen("%p"))
                : NULL;
}

static void keep_profile(const job *self, const char *path, const hpa_profile *profile,
                         const hpa_labels *labels)
{
    job writing = *self;
    writing.output_path = path;
    protect_inputs(self, path);
    /* The file may become a baseline for these budgets, and will not have the trace's events. */
    if (profile->event_log && self->options->budgets.count) {
        hpa_pool *scratch = hpa_pool_new(self->pool);
        const hpa_selection *selection = hpa_select(scratch, profile, &self->options->selecting);
        HPA_EACH (budget, self->options->budgets)
            hpa_remember_own_peaks(selection, budget);
        hpa_pool_free(scratch);
    }
    attach_labels(profile, labels);
    export_profile(&writing, profile);
}

/* The first run is the typical one. */
static void keep_profiles(job *self, keeping kept, const whole_runs *runs)
{
    const char *path = kept.path;
    bool is_by_process = strstr(path, "%p");
    HPA_EACH (run, *runs) {
        if (!is_by_process)
            keep_profile(self, numbered_path(self->pool, path, (size_t)(run - runs->items) + 1),
                         run->sum, kept.labels);
        HPA_EACH (process, run->recorded.processes)
            if (is_by_process)
                keep_profile(self, process_path(self->pool, path, process), process->profile,
                             kept.labels);
    }
    if (!is_by_process && runs->items[0].recorded.processes.count > 1)
        remark(
            self,
            hpa_format(
                self->pool,
                "%s holds the sum of %zu processes; a %%p in its name gives each a file of its own",
                path, runs->items[0].recorded.processes.count));
    if (!is_by_process && runs->count > 1)
        remark(self, hpa_format(self->pool, "%s is the median run; the others are in %s and so on",
                                path, numbered_path(self->pool, path, 2)));
}

static hpa_input recorded_input(job *self, const char *name, const hpa_profile *profile)
{
    hpa_input input = select_input(self, self->pool, name, profile);
    input.is_transient = true;
    return input;
}

static void keep_report(job *self, const char *path, const whole_run *run)
{
    hpa_input input = recorded_input(self, "the recording", run->sum);
    hpa_report_options options = page_options(self);
    hpa_output *output = open_output(self, self->pool, path);
    hpa_write_html_report(output, &(hpa_page_content){&input, NULL, &run->sum->warnings, &options},
                          false);
    hpa_output_finish(output);
}

/* With several processes, that of the largest. Its suggested commands name the file, if it has one.
 */
static void show_summary(job *self, const whole_runs *runs, keeping kept)
{
    const hpa_measure_choice *choice = self->options->choices;
    const recording *run = &runs->items[0].recorded;
    hpa_input_list list = {0};
    hpa_input shown = {0};
    size_t largest = 0;
    HPA_EACH (process, run->processes) {
        hpa_input input = recorded_input(self, process->name, process->profile);
        hpa_list_input(self->pool, &list, "Process", &input, choice);
        if (!shown.profile || HPA_LAST(list.values) > list.values.items[largest]) {
            largest = list.values.count - 1;
            shown = input;
        }
    }
    const char *remark_text =
        hpa_format(self->pool, "The largest, %s, is shown below.", shown.path);
    if (run->processes.count == 1 && runs->count > 1) {
        list = (hpa_input_list){0};
        HPA_EACH (each, *runs) {
            hpa_input input =
                recorded_input(self, each->recorded.processes.items[0].name, each->sum);
            hpa_list_input(self->pool, &list, "Run", &input, choice);
        }
        remark_text = hpa_format(self->pool, "The %s run, %s, is shown below.",
                                 run->failure ? "last" : "median", shown.path);
    }
    const char *own_file =
        kept.is_hpz ? process_path(self->pool, kept.path, &run->processes.items[largest]) : NULL;
    if (own_file || (kept.is_hpz && run->processes.count == 1)) {
        shown.path = own_file ? own_file : kept.path;
        shown.is_transient = false;
    }
    hpa_document *summary =
        hpa_summary_view(&shown, find_sites(self, &shown),
                         &(hpa_summary_options){.shows_all_findings = self->options->top.is_given});
    if (list.values.count > 1)
        hpa_prepend_input_list(summary, &list, run->processes.count > 1 ? "processes" : "runs",
                               remark_text, NULL);
    if (kept.kind == KEEPS_NOTHING)
        hpa_add_paragraph(
            summary, HPA_FAINT,
            "Nothing was kept: -o app.hpz keeps the recording for the other commands.");
    present(
        self, &shown, summary,
        (presentation){.page = {HPA_DOCUMENT_PAGE, "summary", "Summary"}, .is_one_screen = true});
}

static void judge_runs(job *self, const gate *checks, const whole_runs *runs)
{
    hpa_runs inputs = {0};
    HPA_EACH (run, *runs)
        HPA_PUSH(self->pool, inputs,
                 (hpa_input){.pool = self->pool, .path = "the recording", .profile = run->sum});
    pass_gate(self, checks, inputs);
}

/* Profilers differ in what they count, so a run is recorded as its baseline was. */
static profiler_kind profiler_of(const hpa_runs *baselines)
{
    const char *format =
        baselines->count ? baselines->items->profile->properties[HPA_PROPERTY_FORMAT] : NULL;
    return hpa_same(format, "heaptrack")          ? HEAPTRACK
           : hpa_same(format, "massif")           ? MASSIF
           : hpa_same(format, "dhat")             ? DHAT
           : hpa_matches_any("memcheck*", format) ? MEMCHECK
                                                  : ANY_PROFILER;
}

/* Of Valgrind's tools, DHAT compares best, but only Massif has a timeline. */
static bool is_for_comparing(const job *self, keeping kept)
{
    HPA_EACH (budget, self->options->budgets)
        if (hpa_budget_needs_timeline(budget))
            return false;
    return kept.is_hpz || has_budgets(self);
}

static void run_run(job *self, const void *settings)
{
    const run_settings *own = settings;
    keeping kept = settle_output(self, &own->labels);
    gate checks = has_budgets(self) ? prepare_gate(self, &own->gate) : (gate){0};
    HPA_EACH (budget, self->options->budgets)
        hpa_require_known_budget(self->pool, budget);
    if (self->format == AS_JUNIT && !has_budgets(self))
        hpa_fail(self->pool, HPA_UNSUPPORTED,
                 "JUnit holds the verdicts on budgets, and there is none");
    profiler_kind wanted = own->profiler ? own->profiler : profiler_of(&checks.baselines);
    whole_runs runs = record_runs(self, own, wanted, is_for_comparing(self, kept));
    size_t typical = typical_run(self, &runs);
    whole_run first = runs.items[0];
    runs.items[0] = runs.items[typical];
    runs.items[typical] = first;
    /* A pipe that closes on the way must not end the command as if its gate had passed. */
    int status = self->exit_status;
    self->exit_status = status ? status : EXIT_BAD_DATA;
    if (kept.kind == KEEPS_PROFILE)
        keep_profiles(self, kept, &runs);
    if (kept.kind == KEEPS_REPORT)
        keep_report(self, kept.path, runs.items);
    self->exit_status = status;
    if (has_budgets(self) && self->exit_status == EXIT_DONE) {
        judge_runs(self, &checks, &runs);
        return;
    }
    HPA_EACH (run, runs)
        tell_warnings(self, run->sum);
    if (has_budgets(self))
        remark(self, "no budget was judged");
    /* JUnit has no place for a summary, and a file without a failure would look like a pass. */
    if (self->format != AS_JUNIT)
        show_summary(self, &runs, kept);
}

const command_info run_command = {
    .name = "run",
    .purpose = "Record a program with heaptrack or Valgrind, and show the summary or check budgets",
    .answers = WHO_HOLDS_IT,
    .gloss = "record a program, and look",
    .examples = "run -- ./app\n"
                "run -o base.hpz --repeat 3 -- ./app input.txt\n"
                "run --with dhat --max peak-bytes=64MiB --max end-bytes=1MiB -- ./app",
    .operands = "-- PROGRAM [ARGUMENT...]",
    .most_inputs = SIZE_MAX,
    .takes_program = true,
    .formats = DOCUMENT_FORMATS | HPA_BIT(AS_JUNIT),
    .options = OPTIONS,
    .settings_size = sizeof(run_settings),
    .refuses = "from|input-metric",
    .follows_filters = true,
    .run = run_run,
};
