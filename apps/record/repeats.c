#include "record/repeats.h"

#include "job/export.h"
#include "job/privacy.h"
#include "measure/noise.h"
#include "record/repeated_input.h"
#include "transform/redact.h"

#include <errno.h>
#include <sys/random.h>

static uint64_t new_recording_id(hpa_pool *pool)
{
    uint64_t id = 0;
    while (!id)
        if (getrandom(&id, sizeof id, 0) < 0)
            hpa_fail(pool, HPA_BAD_OUTPUT, "cannot get a random number: %s", strerror(errno));
    return id;
}

typedef HPA_VEC(hpa_profile *) profile_list;

static profile_list profiles_of(hpa_pool *pool, const recording *run)
{
    profile_list all = {0};
    HPA_EACH (process, run->processes)
        HPA_PUSH(pool, all, process->profile);
    if (run->whole)
        HPA_PUSH(pool, all, run->whole);
    return all;
}

/* A recording that is not whole says so wherever it goes, and no gate passes on it. */
static void mark_shortfalls(const job *self, const recording *run, const profiler *tool,
                            bool ignores_children)
{
    profile_list profiles = profiles_of(self->pool, run);
    HPA_EACH (profile, profiles)
        if (run->failure)
            hpa_omit(*profile, HPA_CUT_OFF,
                     hpa_format(self->pool, "%s, so its recording may not be whole", run->failure));
    if (!run->missed_children)
        return;
    hpa_profile *profile = run->processes.items[0].profile;
    const char *message =
        hpa_format(self->pool,
                   "%s started other processes, which %s does not follow, so their memory is not "
                   "counted; --with hpanalyze records them%s",
                   self->inputs.items[0], tool->title,
                   ignores_children ? "" : ", and --with heaptrack says that they do not matter");
    if (ignores_children)
        hpa_warn(profile, "children-not-recorded", message);
    else
        hpa_omit(profile, HPA_MISSING_PROCESSES, message);
}

/* Processes that ran one after another never held their memory together. */
static void add_simultaneous_figures(hpa_pool *pool, const recording *run, hpa_coverage *sum)
{
    size_t count = run->processes.count;
    process_bytes *peaks = HPA_NEW(pool, process_bytes, count),
                  *unseen = HPA_NEW(pool, process_bytes, count);
    for (size_t i = 0; i < count; i++) {
        const recorded_process *process = &run->processes.items[i];
        peaks[i] = (process_bytes){process->alive, process->profile->totals[HPA_PEAK_BYTES]};
        unseen[i] = (process_bytes){process->alive, process->profile->coverage.unseen_bytes};
    }
    sum->simultaneous_peak = most_held_at_once(pool, peaks, count);
    if (sum->unseen_bytes != HPA_UNKNOWN_AMOUNT) {
        uint64_t together = most_held_at_once(pool, unseen, count);
        sum->unseen_bytes = HPA_MAX(sum->unseen_bytes, together);
    }
}

static hpa_profile *sum_of_processes(const job *self, const recording *run)
{
    if (run->whole)
        return run->whole;
    if (run->processes.count == 1)
        return run->processes.items[0].profile;
    hpa_merge *merge = start_merge(self);
    HPA_EACH (process, run->processes)
        add_to_merge(self, merge, process->profile, process->name);
    hpa_profile *sum = finish_merge(self, merge);
    add_simultaneous_figures(self->pool, run, &sum->coverage);
    return sum;
}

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

static void complete_runs(const job *self, whole_runs *runs, uint64_t id)
{
    HPA_EACH (run, *runs) {
        profile_list profiles = profiles_of(self->pool, &run->recorded);
        HPA_EACH (profile, profiles) {
            hpa_coverage *coverage = &(*profile)->coverage;
            coverage->recording = id;
            coverage->was_interrupted =
                run->recorded.was_interrupted && !coverage->ends_before_exit;
            coverage->repeat = (uint64_t)(run - runs->items) + 1;
            coverage->repeats = runs->count;
            coverage->evidence |= HPA_BIT(HPA_SHOWS_WHOLE_RUN);
            if (self->whole_patterns)
                redact_under_patterns(self->pool, *profile, self->options, self->whole_patterns);
            else if (self->options->redacts)
                hpa_redact(self->pool, *profile);
        }
        run->sum = sum_of_processes(self, &run->recorded);
    }
}

typedef struct {
    const profiler *tool;
    const run_plan *plan;
    uint64_t id;
} invocation;

static void complete_interim(job *task, recording so_far, void *context)
{
    const invocation *self = context;
    whole_runs runs = {0};
    mark_shortfalls(task, &so_far, self->tool, self->plan->ignores_children);
    HPA_PUSH(task->pool, runs, (whole_run){.recorded = so_far});
    complete_runs(task, &runs, self->id);
    self->plan->keep_interim(task, &runs, self->plan->context);
}

whole_runs record_runs(job *self, const profiler *tool, const run_plan *plan)
{
    size_t count = plan->repeats;
    uint64_t id = new_recording_id(self->pool);
    /* Whoever interrupts a series of runs wants no more of them. */
    schedule times = {plan->duration, plan->interval, complete_interim,
                      &(invocation){tool, plan, id},
                      .may_end_by_interrupt = count <= 1 && !plan->must_finish};
    repeated_input *input =
        count > 1 ? repeated_input_new(self->pool, temporary_directory()) : NULL;
    whole_runs runs = {0};
    do {
        recording run = record(self, tool, &times, input ? start_input(input) : 0);
        if (input)
            finish_input(input);
        if (run.failure) {
            self->exit_status = EXIT_PROGRAM_FAILED;
            /* Not even --quiet hides this. */
            tell(&(console){0}, self->pool, "failed", run.failure);
        }
        mark_shortfalls(self, &run, tool, plan->ignores_children);
        HPA_PUSH(self->pool, runs, (whole_run){.recorded = run});
    } while (runs.count < count && self->exit_status == EXIT_DONE);
    complete_runs(self, &runs, id);

    size_t typical = typical_run(self, &runs);
    whole_run first = runs.items[0];
    runs.items[0] = runs.items[typical];
    runs.items[typical] = first;
    return runs;
}

void narrow_runs(job *self, whole_runs *runs)
{
    const hpa_options *options = self->options;
    if (!options->has_span)
        return;
    HPA_EACH (run, *runs) {
        profile_list profiles = profiles_of(self->pool, &run->recorded);
        HPA_EACH (each, profiles) {
            hpa_profile *profile = *each;
            profile->coverage.own_peaks = NULL; /* they were noted for the whole run */
            hpa_narrow_to_span(self->pool, profile, options->span);
            hpa_take_moments(self->pool, profile, options->reading.moments,
                             options->reading.moment_count);
        }
        run->sum = sum_of_processes(self, &run->recorded);
    }
}
