#include "record/keeping.h"

#include "api/budgets.h"
#include "job/export.h"
#include "job/present.h"
#include "writers/formats.h"

#include <stdlib.h>
#include <unistd.h>

keeping plan_keeping(job *self, const hpa_labels *labels, size_t repeats)
{
    const char *path = self->output_path;
    keeping kept = {.labels = labels};
    if (path && self->format == AS_HTML) {
        kept.kind = KEEPS_REPORT;
        self->format = AS_TEXT;
    } else if (self->options->target_format && !path) {
        hpa_fail(self->pool, HPA_UNSUPPORTED,
                 "standard output is the program's; name a file with -o");
    } else if (path
               && (self->options->target_format || hpa_format_of_output(self->pool, path)
                   || !format_of_path(self->pool, path))) {
        kept.kind = KEEPS_PROFILE;
        kept.format = settle_target(self, "hpz");
        /* A name such as "app.dhat.2.json" no longer tells the format. */
        set_library_option(self, "to", kept.format->name);
        kept.is_hpz = hpa_same(kept.format->name, "hpz");
    }
    require_place_for_labels(self, labels, kept.is_hpz);
    if (path)
        kept.place =
            kept.kind == KEEPS_PROFILE ? plan_profiles(self, path, repeats) : plan_file(self, path);
    if (kept.kind != KEEPS_NOTHING) {
        self->output_path = NULL;
        attach_console(&self->console, true);
    }
    return kept;
}

void require_fitting_format(const job *self, const keeping *kept, const profiler *tool)
{
    if (kept->format && tool->unfit_formats
        && hpa_matches_any(tool->unfit_formats, kept->format->name))
        hpa_fail(self->pool, HPA_UNSUPPORTED,
                 "cannot write %s: the %s format needs figures that %s does not record; write "
                 "-o NAME.hpz, or choose another profiler with --with",
                 kept->place.path, kept->format->name, tool->title);
}

typedef struct {
    job *job;
    keeping kept;
    const whole_runs *runs;
    hpa_strings written;
} writing;

static void keep_profile(writing *self, const char *path, hpa_profile *profile)
{
    job task = *self->job;
    task.output_path = path;
    protect_inputs(&task, path);
    /* The file may become a baseline for these budgets, and will not have the trace's events. */
    hpa_remember_budget_peaks(task.pool, profile, task.options);
    attach_labels(profile, self->kept.labels);
    export_profile(&task, profile);
    HPA_PUSH(task.pool, self->written, path);
}

/* Each file says that it is only a part of its run. */
static void keep_processes(writing *self, const recording *run)
{
    HPA_EACH (process, run->processes) {
        hpa_coverage *coverage = &process->profile->coverage;
        coverage->run_processes = run->processes.count;
        coverage->evidence &= ~HPA_BIT(HPA_SHOWS_WHOLE_RUN);
        keep_profile(self, process_path(self->job->pool, self->kept.place.path, process->id),
                     process->profile);
        coverage->run_processes = 0;
        coverage->evidence |= HPA_BIT(HPA_SHOWS_WHOLE_RUN);
    }
}

static void keep_profiles(hpa_pool *pool, void *argument)
{
    writing *self = argument;
    const whole_run *runs = self->runs->items;
    const char *path = self->kept.place.path;
    /* The runs before one that failed are no complete set of repeats. */
    size_t count = runs->recorded.failure ? 1 : self->runs->count;
    for (size_t i = 0; i < count; i++) {
        if (is_by_process(path))
            keep_processes(self, &runs[i].recorded);
        else
            keep_profile(self, repeat_path(pool, path, i + 1), runs[i].sum);
    }
    if (!is_by_process(path) && runs->recorded.processes.count > 1)
        remark(self->job, hpa_format(pool,
                                     "%s holds the sum of %zu processes; a %%p in its name gives "
                                     "each a file of its own",
                                     path, runs->recorded.processes.count));
    if (!is_by_process(path) && count > 1)
        remark(self->job, hpa_format(pool, "%s is the median run; the others are in %s and so on",
                                     path, repeat_path(pool, path, 2)));
}

static void keep_report(hpa_pool *pool, void *argument)
{
    writing *self = argument;
    hpa_profile *profile = self->runs->items->sum;
    hpa_input input = recorded_input(self->job, "the recording", profile);
    hpa_report_options options = page_options(self->job);
    hpa_output *output = open_output(self->job, pool, self->kept.place.path);
    hpa_write_html_report(output, &(hpa_page_content){&input, NULL, &profile->warnings, &options},
                          false);
    hpa_output_finish(output);
    HPA_PUSH(self->job->pool, self->written, self->kept.place.path);
}

/* A recording may have taken hours, so it goes to a new folder in TMPDIR, as hpz. */
static noreturn void save_and_fail(writing *self, hpa_error cause)
{
    hpa_pool *pool = self->job->pool;
    const char *folder =
        mkdtemp(hpa_format(pool, "%s/hpanalyze-saved-XXXXXX", temporary_directory()));
    if (folder) {
        bool was_by_process = is_by_process(self->kept.place.path);
        set_library_option(self->job, "to", "hpz");
        self->kept.place.path =
            hpa_format(pool, "%s/recording%s.hpz", folder, was_by_process ? ".%p" : "");
        if (hpa_attempt(pool, keep_profiles, self))
            hpa_fail(pool, cause.status, "%s; the recording is saved as %s", cause.message,
                     self->kept.place.path);
        rmdir(folder);
    }
    hpa_fail(pool, cause.status, "%s; the recording could not be saved in %s either", cause.message,
             temporary_directory());
}

static void write_files(job *self, keeping *kept, const whole_runs *runs, hpa_task *write_them)
{
    /* A run that failed replaces its own interim file, which would otherwise pass for its result.
     */
    if (runs->items->recorded.failure && !kept->has_interim)
        kept->place = destination_after_failure(self, &kept->place);
    writing task = {.job = self, .kept = *kept, .runs = runs};
    if (!hpa_attempt(self->pool, write_them, &task)) {
        /* Whoever closed a pipe or interrupted the writing wants no file. */
        if (hpa_failure(self->pool)->status == HPA_STOPPED)
            hpa_fail_again(self->pool);
        save_and_fail(&task, *hpa_failure(self->pool));
    }
    remove_leftovers(self, &kept->place, &task.written);
}

void require_rewritable(const job *self, const keeping *kept)
{
    const char *path = kept->place.path;
    if (kept->kind == KEEPS_NOTHING || is_by_process(path)
        || (access(path, F_OK) == 0 && !kept->place.replaced.count))
        hpa_fail(self->pool, HPA_UNSUPPORTED,
                 "--every rewrites one profile or report; name a regular file without %%p, as in "
                 "-o app.hpz or -o app.html");
    if (kept->kind == KEEPS_REPORT
        && (self->options->has_span || self->options->reading.moment_count))
        hpa_fail(self->pool, HPA_UNSUPPORTED,
                 "--between and --at need the finished run, so --every cannot apply them to a "
                 "report; write -o app.hpz");
}

void keep_interim(job *self, whole_runs *so_far, void *context)
{
    keeping *kept = context;
    /* What a format leaves out is said once, at the end. */
    self->console.is_quiet = true;
    writing task = {.job = self, .kept = *kept, .runs = so_far};
    (kept->kind == KEEPS_REPORT ? keep_report : keep_profiles)(self->pool, &task);
    if (!kept->has_interim)
        remove_leftovers(self, &kept->place, &task.written);
    kept->has_interim = true;
}

void keep_runs(job *self, keeping *kept, whole_runs *runs)
{
    /* A pipe that closes on the way must not end the command as if its gate had passed. */
    int status = self->exit_status;
    self->exit_status = status ? status : EXIT_BAD_DATA;
    if (kept->kind == KEEPS_PROFILE)
        write_files(self, kept, runs, keep_profiles);
    narrow_runs(self, runs);
    if (kept->kind == KEEPS_REPORT)
        write_files(self, kept, runs, keep_report);
    self->exit_status = status;
}

hpa_runs inputs_of_runs(const job *self, const whole_runs *runs)
{
    hpa_runs inputs = {0};
    HPA_EACH (run, *runs)
        HPA_PUSH(self->pool, inputs,
                 (hpa_input){.pool = self->pool, .path = "the recording", .profile = run->sum});
    return inputs;
}
