#include "record/own_recorder.h"

#include "api/budgets.h"
#include "base/shell.h"
#include "debuginfo/resolve.h"
#include "record/collector.h"
#include "record/preload.h"
#include "record/runtime_buffers.h"
#include "recorder/obstacle.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

struct own_recorder {
    hpa_pool *pool;
    const profiler *tool;
    obstacle found; /* in the program itself */
    rings *source;
    collector *collector; /* the thread's alone, with its pool, while the thread runs */
    struct timespec start;
    pthread_t thread;
    bool is_running, has_failed;
    bool knows_program, is_stopped, has_ended;
    atomic_bool must_stop;
    hpa_error failure;
};

/* ---- The collector's thread ---- */

static uint64_t milliseconds_so_far(const own_recorder *self)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    int64_t nanoseconds =
        (now.tv_sec - self->start.tv_sec) * INT64_C(1000000000) + now.tv_nsec - self->start.tv_nsec;
    return (uint64_t)nanoseconds / 1000000;
}

static void collect_until_stopped(hpa_pool *unused, void *argument)
{
    /* The pauses are the timeline's resolution, so a young run has short ones. */
    enum { LONGEST_PAUSE_MS = 10, AGE_PER_PAUSE = 200 };
    (void)unused;
    own_recorder *self = argument;
    for (uint64_t now = 0; !atomic_load(&self->must_stop);) {
        wait_for_events(self->source, HPA_MIN(1 + now / AGE_PER_PAUSE, (uint64_t)LONGEST_PAUSE_MS));
        now = milliseconds_so_far(self);
        collect(self->collector, now, false);
    }
}

/* If the collector fails, as at a limit, the program runs on to its end without it. */
static void *run_thread(void *argument)
{
    own_recorder *self = argument;
    self->has_failed = !hpa_run(collect_until_stopped, self, &self->failure);
    if (self->has_failed)
        close_rings(self->source);
    return NULL;
}

static void start_thread(own_recorder *self)
{
    atomic_store(&self->must_stop, false);
    int failure = pthread_create(&self->thread, NULL, run_thread, self);
    self->is_running = !failure;
    if (!failure)
        return;
    close_rings(self->source);
    self->has_failed = true;
    self->failure.status = HPA_UNSUPPORTED;
    (void)snprintf(self->failure.message, sizeof self->failure.message,
                   "cannot start the collector: %s", strerror(failure));
}

static void stop_thread(void *argument)
{
    own_recorder *self = argument;
    if (!self->is_running)
        return;
    atomic_store(&self->must_stop, true);
    wake_reader(self->source);
    pthread_join(self->thread, NULL);
    self->is_running = false;
}

/* ---- The start ---- */

own_recorder *start_own_recorder(hpa_pool *pool, const job *task, const profiler *tool,
                                 launch *program)
{
    own_recorder *self = HPA_NEW(pool, own_recorder, 1);
    collecting settings = {task->options->reading, tool->sample_period, tool->separates_processes};
    settings.reading.keeps_events |= hpa_budgets_need_events(task->options);
    hpa_pool *threads_pool = hpa_pool_new(pool);
    self->pool = pool;
    self->tool = tool;
    self->found = obstacle_in_file(AT_FDCWD, tool->program);
    self->source = rings_new(threads_pool, tool->sample_period);
    self->collector = collector_new(threads_pool, self->source, &settings);

    const char *library = tool->preload;
    HPA_PUSH(pool, program->environment, preload_setting(pool, (hpa_strings){&library, 1, 0}));
    HPA_PUSH(pool, program->environment,
             hpa_format(pool, RECORDING_VARIABLE "=%s",
                        path_of_descriptor(pool, rings_file(self->source))));

    /* The newest pool ends first, so the thread has stopped before its own pool is freed. */
    hpa_own(hpa_pool_new(pool), self, stop_thread);
    clock_gettime(CLOCK_MONOTONIC, &self->start);
    start_thread(self);
    if (!self->is_running)
        hpa_fail(pool, self->failure.status, "%s", self->failure.message);
    return self;
}

/* ---- The profiles ---- */

static const char *command_of(const job *task)
{
    hpa_buffer line = {0};
    HPA_EACH (word, task->inputs)
        hpa_append_item(task->pool, &line, " ", hpa_shell_word(task->pool, *word));
    return hpa_buffer_string(task->pool, &line);
}

/* `process` is the one that the profile is of, or for the whole run the program's own. */
static recorded_process describe(const job *task, hpa_profile *profile, const char *name,
                                 const collected_process *process, pid_t program)
{
    hpa_set_property(profile, HPA_PROPERTY_COMMAND,
                     process->pid == (uint32_t)program ? command_of(task) : process->name);
    profile->name = name;
    profile->coverage.pid = process->pid;
    profile->coverage.parent_pid = process->parent_pid;
    return (recorded_process){.name = name, .id = process->pid, .profile = profile};
}

static void add_profiles(const own_recorder *self, const job *task, pid_t program,
                         memory_watch *memory, recording *result)
{
    hpa_pool *pool = task->pool;
    const collected_processes *processes = processes_of(self->collector);
    hpa_profile *whole = collected_profile(pool, self->collector, NULL);
    if (self->has_ended)
        add_unrecorded_memory(memory, processes, whole);
    HPA_EACH (process, *processes) {
        if (!process->name)
            continue;
        add_unseen_memory(memory, process, whole);
        if (!process->own_ledger)
            continue;
        hpa_profile *profile = collected_profile(pool, self->collector, process);
        add_unseen_memory(memory, process, profile);
        HPA_PUSH(pool, result->processes,
                 describe(task, profile, hpa_format(pool, "process %" PRIu32, process->pid),
                          process, program));
    }
    if (result->processes.count == 1)
        return;
    recorded_process run =
        describe(task, whole,
                 processes->count == 1 ? hpa_format(pool, "process %ld", (long)program) : "the run",
                 &(collected_process){.pid = (uint32_t)program}, program);
    if (result->processes.count)
        result->whole = whole;
    else
        HPA_PUSH(pool, result->processes, run);
}

static void collect_last_round(hpa_pool *unused, void *argument)
{
    (void)unused;
    own_recorder *self = argument;
    collect(self->collector, milliseconds_so_far(self), self->has_ended);
    if (!self->has_ended)
        stop_collecting(self->collector);
}

void stop_own_recorder(own_recorder *self, bool has_ended)
{
    stop_thread(self);
    self->is_stopped = true;
    self->has_ended = has_ended;
    self->has_failed = self->has_failed || !hpa_run(collect_last_round, self, &self->failure);
    close_rings(self->source);
}

/* Tells the lineage what only `run` knows. Returns whether any program has reported. */
static bool complete_lineage(own_recorder *self, pid_t program, const process_end *end,
                             memory_watch *memory)
{
    lineage *family_tree = lineage_of(self->collector);
    if (!self->knows_program)
        note_spawn(family_tree, (uint32_t)program, hpa_base_name(self->tool->program), self->found);
    self->knows_program = true;
    HPA_EACH (child, end->collected)
        note_status(family_tree, (uint32_t)child->pid, child->status);
    bool has_image = false;
    HPA_EACH (process, *processes_of(self->collector)) {
        has_image |= process->name != NULL;
        if (process->name && inspected_executable(memory, process->executable)->has_own_allocator)
            note_obstacle(family_tree, process->name, OBSTACLE_OWN_ALLOCATOR);
    }
    return has_image;
}

static noreturn void fail_for_no_image(const own_recorder *self, job *task, const char *failure)
{
    task->exit_status = failure ? EXIT_PROGRAM_FAILED : task->exit_status;
    hpa_fail(task->pool, HPA_BAD_INPUT, "%s%sthe recorder could not see into %s: %s",
             failure ? failure : "", failure ? ", and " : "", hpa_base_name(self->tool->program),
             losses_of(self->source).is_damaged ? "it overwrote the recorder's memory"
                                                : obstacle_text(self->found));
}

static void name_addresses(const own_recorder *self, const job *task, hpa_profile *profile)
{
    /* A time that --at names may be yet to come. */
    if (self->is_stopped && !task->options->has_span)
        hpa_take_moments(task->pool, profile, task->options->reading.moments,
                         task->options->reading.moment_count);
    hpa_resolve_addresses(task->pool, profile, &task->options->debuginfo);
    suppress_runtime_buffers(task->pool, profile);
}

static void resume(void *argument)
{
    own_recorder *self = argument;
    if (!self->is_stopped && !self->has_failed)
        start_thread(self);
}

bool read_own_recorder(own_recorder *self, job *task, pid_t program, const process_end *end,
                       memory_watch *memory, recording *result)
{
    /* The collector rests only while its profiles are copied, and goes on even if that fails. */
    hpa_pool *pause = hpa_pool_new(task->pool);
    hpa_own(pause, self, resume);
    stop_thread(self);
    if (self->has_failed)
        hpa_fail(task->pool, self->failure.status, "the recording stopped: %s",
                 self->failure.message);
    bool has_image = complete_lineage(self, program, end, memory);
    if (!result->failure)
        result->failure = crash_text(task->pool, lineage_of(self->collector), self->has_ended);
    bool is_alone = processes_of(self->collector)->count == 1;
    if (has_image)
        add_profiles(self, task, program, memory, result);
    else if (self->is_stopped)
        fail_for_no_image(self, task, result->failure);
    hpa_pool_free(pause);
    /* The samples leave out the ring, which is our memory. */
    if (has_image && is_alone)
        raise_peak_rss(result->processes.items->profile,
                       end->peak_rss - HPA_MIN(end->peak_rss, ring_offset(1)));
    HPA_EACH (process, result->processes)
        name_addresses(self, task, process->profile);
    if (result->whole)
        name_addresses(self, task, result->whole);
    return has_image;
}
