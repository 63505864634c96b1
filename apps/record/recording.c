#include "record/recording.h"

#include "base/file_tree.h"
#include "base/shell.h"
#include "model/labels.h"
#include "record/own_recorder.h"
#include "record/process.h"
#include "record/runtime_buffers.h"
#include "record/unseen.h"
#include "record/with_heaptrack.h"
#include "record/with_runtime.h"
#include "record/with_valgrind.h"
#include "transform/redact.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
    job *job;
    hpa_pool *pool; /* ends once the files have been read */
    supervisor *supervisor;
    const schedule *times;
    const profiler *tool;
    const char *directory; /* for the files of another profiler */
    int input;
    pid_t program;
    memory_watch *memory;
    lifetime_watch *lifetimes; /* under Valgrind */
    heaptrack_run *heaptrack;
    program_log *programs; /* under a language's own profiler */
} session;

static void remove_directory(void *path)
{
    DIR *directory = opendir(path);
    for (const struct dirent *entry; directory && (entry = readdir(directory));)
        unlinkat(dirfd(directory), entry->d_name, 0);
    if (directory)
        closedir(directory);
    rmdir(path);
}

const char *temporary_directory(void)
{
    return hpa_text_of(getenv("TMPDIR")).length ? getenv("TMPDIR") : "/tmp";
}

/* Its path is absolute, since the program may change its working directory. */
static const char *make_directory(hpa_pool *pool)
{
    const char *parent = temporary_directory();
    const char *absolute = realpath(parent, hpa_alloc(pool, PATH_MAX, 1));
    char *path = absolute ? mkdtemp(hpa_format(pool, "%s/hpanalyze-XXXXXX", absolute)) : NULL;
    if (!path)
        hpa_fail(pool, HPA_BAD_OUTPUT, "cannot make a folder for the recording in %s: %s", parent,
                 strerror(errno));
    return hpa_own(pool, path, remove_directory);
}

static struct timespec look_at_family(void *context)
{
    const session *self = context;
    if (self->lifetimes)
        read_lifetime_events(self->lifetimes);
    if (self->heaptrack)
        watch_heaptrack(self->heaptrack, self->program);
    return self->programs ? update_program_log(self->pool, self->programs)
                          : sample_memory(self->memory);
}

static void note_end_of_program(void *context)
{
    const session *self = context;
    note_ended_process(self->memory, (uint32_t)self->program);
}

static void tell_of_stragglers(void *context)
{
    const session *self = context;
    remark(self->job,
           "the program has ended, but processes that it started have not; Ctrl-C ends them");
}

static bool watch_until(session *self, double seconds)
{
    return wait_for_family(
        self->supervisor,
        &(observer){look_at_family, note_end_of_program, tell_of_stragglers, self}, seconds);
}

/* Valgrind and heaptrack cut their files short on a full disk, and say nothing. */
static void require_room(const session *self)
{
    enum { PROBE_BYTES = 1 << 16 };
    int file = open(hpa_format(self->pool, "%s/probe", self->directory),
                    O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    int failure = file < 0 ? errno : posix_fallocate(file, 0, PROBE_BYTES);
    if (file >= 0)
        close(file);
    if (failure == ENOSPC || failure == EDQUOT)
        hpa_fail(self->pool, HPA_BAD_OUTPUT,
                 "%s could not write its files in %s: %s; set TMPDIR to another folder",
                 self->tool->title, temporary_directory(), strerror(failure));
}

static void run_other_profiler(session *self)
{
    const profiler *tool = self->tool;
    const hpa_strings *command = &self->job->inputs;
    launch program = {.path = tool->program, .arguments = *command};
    if (is_valgrind(tool)) {
        program = valgrind_launch(self->pool, command, tool, self->directory,
                                  self->job->options->debuginfo.uses_debuginfod);
        self->lifetimes =
            lifetime_watch_new(self->pool, self->directory, valgrind_log_suffix(tool));
    } else {
        self->heaptrack =
            start_heaptrack(self->pool, self->supervisor, tool, self->directory, &program);
    }
    program.input = self->input;
    self->program = start_program(self->supervisor, &program);
    watch_until(self, INFINITY);
    if (self->lifetimes)
        read_lifetime_events(self->lifetimes);
    require_room(self);
    if (self->heaptrack)
        finish_heaptrack(self->heaptrack, self->program);
}

/* Those that left a profile or a log: the program first, then by number. */
static hpa_ranking process_ids(const session *self)
{
    const hpa_file_tree *files = hpa_file_tree_of(self->pool, self->directory);
    hpa_ranking ids = {0};
    HPA_EACH (name, files->names.keys) {
        hpa_text rest = *name;
        uint64_t id;
        bool is_logged = hpa_take_decimal(&rest, &id) && hpa_equals(rest, ".log");
        if (is_logged
            || (!rest.length
                && !hpa_files_named(files, hpa_format(self->pool, "%" PRIu64 ".log", id)).count))
            HPA_PUSH(self->pool, ids,
                     (hpa_ranked){id == (uint64_t)self->program ? UINT64_MAX : UINT32_MAX - id,
                                  (uint32_t)id});
    }
    HPA_SORT(ids, hpa_by_rank);
    return ids;
}

static void close_descriptor(void *descriptor)
{
    close(*(int *)descriptor);
}

/* NULL if it left no profile. heaptrack's interpreter writes a few lines even then. */
static hpa_profile *read_process(const session *self, uint32_t id, const char *name)
{
    enum { SMALLEST_PROFILE = 32 };
    hpa_pool *scratch = hpa_pool_new(self->pool);
    if (self->tool->kind == MASSIF)
        add_final_massif_snapshot(scratch, self->directory, id);
    int *descriptor = HPA_NEW(scratch, int, 1);
    *descriptor =
        open(hpa_format(scratch, "%s/%" PRIu32, self->directory, id), O_RDONLY | O_CLOEXEC);
    struct stat status;
    hpa_profile *profile = NULL;
    if (*descriptor >= 0
        && fstat(*(int *)hpa_own(scratch, descriptor, close_descriptor), &status) == 0
        && status.st_size >= SMALLEST_PROFILE) {
        hpa_error error;
        hpa_options whole = *self->job->options;
        whole.has_span = whole.redacts = false;
        profile = hpa_profile_read_descriptor(*descriptor, name, &whole, &error);
        own_profile(self->job->pool, profile, &error);
        if (self->heaptrack) {
            check_heaptrack_ending(self->heaptrack, profile);
            suppress_runtime_buffers(scratch, profile);
            if (!end_of_family(self->supervisor)->had_children)
                raise_peak_rss(profile, end_of_family(self->supervisor)->peak_rss);
        }
        describe_unseen_memory(self->memory, id, profile);
    }
    hpa_pool_free(scratch);
    return profile;
}

static noreturn void fail_for_no_profile(const session *self, const char *failure)
{
    enum { QUOTED_BYTES = 400 };
    self->job->exit_status = failure ? EXIT_PROGRAM_FAILED : self->job->exit_status;
    const char *opening = hpa_format(self->pool, "%s%s%s left no profile", failure ? failure : "",
                                     failure ? ", and " : "", self->tool->title);
    if (self->heaptrack && heaptrack_hang_text(self->heaptrack))
        hpa_fail(self->pool, HPA_BAD_INPUT, "%s", opening);
    if (self->heaptrack)
        hpa_fail(self->pool, HPA_BAD_INPUT, "%s: %s", opening,
                 why_heaptrack_is_empty(self->heaptrack, failure != NULL));
    /* Valgrind says in its log why it could not run the program. */
    hpa_text log = valgrind_log(self->pool, self->tool, self->directory, (uint32_t)self->program);
    log = hpa_after(log, log.length - HPA_MIN(log.length, QUOTED_BYTES));
    hpa_fail(self->pool, HPA_BAD_INPUT, "%s%s%.*s", opening, log.length ? "; its log ends: " : "",
             (int)log.length, log.data);
}

static const char *program_name(const job *self)
{
    const char *name = self->inputs.items[0];
    return self->options->redacts ? hpa_without_homes(self->pool, name) : name;
}

/* A service has no other way to end than Ctrl-C or SIGTERM. */
static bool is_normal_interrupt(const session *self, const process_end *end)
{
    return self->times->may_end_by_interrupt && !end->status && !end->has_casualty
           && (end->interrupt == SIGINT || end->interrupt == SIGTERM);
}

/* NULL if the program has ended well, or still runs. */
static const char *failure_of(const session *self)
{
    const job *task = self->job;
    const process_end *end = end_of_family(self->supervisor);
    const char *ending = self->heaptrack ? heaptrack_hang_text(self->heaptrack) : NULL;
    if (!ending)
        ending = end->interrupt && !is_normal_interrupt(self, end)
                     ? "was interrupted"
                     : failure_text(task->pool, end->status);
    if (ending)
        return hpa_format(task->pool, "%s %s", program_name(task), ending);
    /* A daemon carries on the program's work, and nobody else learns how it ends. */
    const ended_child *daemon = &end->failed_straggler;
    return daemon->pid
               ? hpa_format(task->pool, "process %ld, which outlived %s, %s", (long)daemon->pid,
                            program_name(task), failure_text(task->pool, daemon->status))
               : NULL;
}

typedef struct {
    session run;
    own_recorder *recorder;
} interim;

static void hand_over_interim(hpa_pool *pool, void *argument)
{
    interim *self = argument;
    job task = *self->run.job;
    task.pool = pool;
    task.warnings = (hpa_notes){0};
    session run = self->run;
    run.job = &task;
    recording so_far = {.failure = failure_of(&run)};
    if (read_own_recorder(self->recorder, &task, run.program, end_of_family(run.supervisor),
                          run.memory, &so_far))
        run.times->take_interim(&task, so_far, run.times->context);
}

/* A disk that is full for a while must not end a recording of many hours. */
static void attempt_interim(const session *self, own_recorder *recorder)
{
    hpa_pool *scratch = hpa_pool_new(self->pool);
    if (!hpa_attempt(scratch, hand_over_interim, &(interim){*self, recorder}))
        tell(
            &self->job->console, scratch, "warning",
            hpa_format(scratch, "the output was not rewritten: %s", hpa_failure(scratch)->message));
    hpa_pool_free(scratch);
}

/* Returns whether all processes ended before the recording had to. */
static bool follow_schedule(session *self, own_recorder *recorder)
{
    double duration = self->times->duration > 0 ? self->times->duration : INFINITY,
           interval = self->times->interval > 0 ? self->times->interval : INFINITY;
    for (;;) {
        double next = (floor(seconds_running(self->supervisor) / interval) + 1) * interval;
        if (watch_until(self, fmin(next, duration)))
            return true;
        if (seconds_running(self->supervisor) >= duration)
            return false;
        attempt_interim(self, recorder);
    }
}

static recording record_with_own(session *self)
{
    const profiler *tool = self->tool;
    launch program = {.path = tool->program, .input = self->input, .arguments = self->job->inputs};
    own_recorder *recorder = start_own_recorder(self->pool, self->job, tool, &program);
    self->program = start_program(self->supervisor, &program);
    bool has_ended = follow_schedule(self, recorder);
    stop_own_recorder(recorder, has_ended);
    if (!has_ended) {
        remark(self->job, "the time is up, so the recording ends and the program gets SIGTERM");
        if (!terminate_family(self->supervisor))
            remark(self->job, "the program did not end, and was killed");
    } else if (self->times->duration > 0 && !end_of_family(self->supervisor)->interrupt) {
        remark(self->job, "the program ended before the time was up");
    }
    recording result = {.failure = failure_of(self)};
    read_own_recorder(recorder, self->job, self->program, end_of_family(self->supervisor),
                      self->memory, &result);
    return result;
}

/* NULL unless a child crashed, or Valgrind ended one for which it could not make a log, as after a
 * change of user. Only the child's parent learns of either, but Valgrind notes them in the logs. */
static const char *crash_under_valgrind(const session *self, const recorded_process *process)
{
    hpa_pool *scratch = hpa_pool_new(self->pool), *pool = self->job->pool;
    hpa_text log = valgrind_log(scratch, self->tool, self->directory, (uint32_t)process->id);
    int number = fatal_signal_in(log);
    bool has_lost_child = hpa_find(log, "\nvalgrind: Cannot create log file");
    hpa_pool_free(scratch);
    if (has_lost_child)
        return hpa_format(pool,
                          "Valgrind killed a child of %s whose log it could not create, as after a "
                          "change of user",
                          process->name);
    return is_crash_signal(number)
               ? hpa_format(pool, "%s %s", process->name, failure_text(pool, W_EXITCODE(0, number)))
               : NULL;
}

/* Nearly every child calls exec at once, so that is no reason to withhold a verdict. */
static void note_figures_lost_at_exec(const session *self, const recorded_process *process)
{
    if (!may_have_called_exec(self->lifetimes, (uint32_t)process->id))
        return;
    if (process->id == (uint64_t)self->program)
        hpa_omit(
            process->profile, HPA_MISSING_PROCESSES,
            hpa_format(self->pool,
                       "%s replaced itself by exec, and Valgrind dropped what it had allocated "
                       "until then; record the final program directly, or --with hpanalyze",
                       program_name(self->job)));
    else
        hpa_warn(process->profile, "lost-at-exec",
                 "Valgrind does not record what a child allocates between fork and exec; "
                 "--with hpanalyze does");
}

/* These are the labels that our own recorder gives, so that --where selects programs in the sum. */
static void label_stacks(hpa_pool *pool, const recorded_process *process)
{
    hpa_profile *profile = process->profile;
    hpa_text command = hpa_text_of(profile->properties[HPA_PROPERTY_COMMAND]), path = command;
    hpa_take_field(&command, " ", &path);
    hpa_label labels[] = {{HPA_LABEL_PROCESS, hpa_format(pool, "%" PRIu64, process->id)},
                          {HPA_LABEL_PROGRAM, hpa_base_name(hpa_copy(pool, path))}};
    hpa_labels_id id = hpa_intern_labels(profile, labels, HPA_COUNT(labels));
    HPA_EACH (record, profile->records)
        record->labels = id;
}

static recording record_with_other(session *self)
{
    hpa_pool *pool = self->job->pool;
    self->directory = make_directory(self->pool);
    run_other_profiler(self);
    recording result = {.failure = failure_of(self),
                        .missed_children =
                            self->heaptrack && end_of_family(self->supervisor)->had_children};
    hpa_ranking ids = process_ids(self);
    HPA_EACH (each, ids) {
        recorded_process process = {.name = hpa_format(pool, "process %" PRIu32, each->id),
                                    .id = each->id};
        process.profile = read_process(self, each->id, process.name);
        if (!process.profile) {
            if (!result.failure && ids.count > 1)
                result.failure =
                    hpa_format(pool, "%s ended without a profile, as after SIGKILL", process.name);
            continue;
        }
        if (self->lifetimes) {
            process.alive = lifetime_of(self->lifetimes, each->id);
            note_figures_lost_at_exec(self, &process);
            result.failure = result.failure ? result.failure : crash_under_valgrind(self, &process);
        }
        HPA_PUSH(pool, result.processes, process);
    }
    if (!result.processes.count)
        fail_for_no_profile(self, result.failure);
    if (self->lifetimes)
        HPA_EACH (process, result.processes)
            label_stacks(self->pool, process);
    return result;
}

static recording record_with_runtime(session *self)
{
    self->directory = make_directory(self->pool);
    self->programs = HPA_NEW(self->pool, program_log, 1);
    launch program = runtime_launch(self->pool, &self->job->inputs, self->tool, self->directory);
    program.input = self->input;
    self->program = start_program(self->supervisor, &program);
    watch_until(self, INFINITY);
    require_room(self);
    recording result = {.failure = failure_of(self)};
    read_runtime_profiles(self->job, self->tool, self->directory, self->program, self->programs,
                          &result);
    return result;
}

recording record(job *self, const profiler *tool, const schedule *times, int input)
{
    session run = {.job = self,
                   .pool = hpa_pool_new(self->pool),
                   .tool = tool,
                   .times = times,
                   .input = input};
    /* The directory goes first at the end, so a waiting signal finds nothing to leave behind. */
    run.supervisor = supervisor_new(run.pool);
    run.memory = memory_watch_new(run.pool, is_valgrind(tool));
    recording result = tool->kind == OWN_RECORDER ? record_with_own(&run)
                       : is_of_runtime(tool)      ? record_with_runtime(&run)
                                                  : record_with_other(&run);
    result.was_interrupted = end_of_family(run.supervisor)->interrupt;
    hpa_pool_free(run.pool);
    return result;
}

void announce_recording(const job *self, const profiler *tool)
{
    hpa_pool *pool = self->pool;
    const char *name = program_name(self);
    hpa_strings shown = self->options->redacts ? (hpa_strings){&name, 1, 0} : self->inputs;
    hpa_strings words = is_valgrind(tool) ? valgrind_command(pool, &shown, tool, NULL) : shown;
    hpa_buffer line = {0};
    hpa_append_string(pool, &line,
                      is_of_runtime(tool)       ? runtime_prefix(tool)
                      : tool->kind == HEAPTRACK ? "heaptrack"
                                                : "");
    HPA_EACH (word, words)
        hpa_append_item(pool, &line, " ", hpa_shell_word(pool, *word));
    if (shown.count < self->inputs.count)
        hpa_append_string(pool, &line, " (--no-redact shows and keeps the arguments)");
    tell(&self->console, pool, "recording", hpa_buffer_string(pool, &line));
}

hpa_input recorded_input(job *self, const char *name, const hpa_profile *profile)
{
    hpa_input input = select_input(self, self->pool, name, profile);
    input.is_transient = true;
    return input;
}
