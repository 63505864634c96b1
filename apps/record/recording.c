#include "record/recording.h"

#include "base/file_tree.h"
#include "base/shell.h"
#include "base/text_file.h"
#include "record/own_recorder.h"
#include "record/process.h"
#include "record/unseen.h"
#include "transform/redact.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    job *job;
    hpa_pool *pool; /* ends once the files have been read */
    supervisor *supervisor;
    const schedule *times;
    const char *directory;
    int input;
    pid_t program;
    memory_watch *memory;
    lifetime_watch *lifetimes; /* NULL under our own recorder, as `directory` is */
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
    return sample_memory(self->memory);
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

static process_end watch_program(session *self, const launch *program)
{
    self->program = start_program(self->supervisor, program);
    watch_until(self, INFINITY);
    read_lifetime_events(self->lifetimes);
    return *end_of_family(self->supervisor);
}

static hpa_strings valgrind_command(hpa_pool *pool, const hpa_strings *program,
                                    const profiler *tool, const char *directory)
{
    hpa_strings command = {0}, flags = valgrind_flags(pool, tool->kind, directory);
    HPA_PUSH(pool, command, "valgrind");
    HPA_EACH (flag, flags)
        HPA_PUSH(pool, command, *flag);
    if (program->items[0][0] == '-')
        HPA_PUSH(pool, command, "--");
    HPA_EACH (argument, *program)
        HPA_PUSH(pool, command, *argument);
    return command;
}

static process_end run_valgrind(session *self, const profiler *tool)
{
    launch valgrind = {.path = tool->valgrind,
                       .input = self->input,
                       .arguments =
                           valgrind_command(self->pool, &self->job->inputs, tool, self->directory)};
    return watch_program(self, &valgrind);
}

/* The preloaded library writes events to a named pipe, and the interpreter adds their names. We
 * hold the pipe open too, so that the interpreter ends even if the library never starts. */
static process_end run_heaptrack(session *self, const profiler *tool)
{
    hpa_pool *pool = self->pool;
    const char *pipe_path = hpa_format(pool, "%s/events", self->directory),
               *others = getenv("LD_PRELOAD");
    const char *result = hpa_format(pool, "%s/interpreted", self->directory);
    int reading =
        mkfifo(pipe_path, 0600) == 0 ? open(pipe_path, O_RDONLY | O_NONBLOCK | O_CLOEXEC) : -1;
    int holding = reading >= 0 ? open(pipe_path, O_WRONLY | O_CLOEXEC) : -1;
    if (holding < 0 || fcntl(reading, F_SETFL, 0) != 0)
        hpa_fail(pool, HPA_BAD_OUTPUT, "cannot make the pipe %s: %s", pipe_path, strerror(errno));
    launch interpreter = {.path = tool->interpreter, .input = reading};
    HPA_PUSH(pool, interpreter.arguments, tool->interpreter);
    /* Its libdw would otherwise download debug files. */
    HPA_PUSH(pool, interpreter.environment, "DEBUGINFOD_URLS=");
    start_helper(self->supervisor, &interpreter, result);
    close(reading);

    launch program = {.path = tool->program, .input = self->input, .arguments = self->job->inputs};
    HPA_PUSH(pool, program.environment,
             hpa_format(pool, "LD_PRELOAD=%s%s%s", tool->preload, others ? ":" : "",
                        others ? others : ""));
    HPA_PUSH(pool, program.environment, hpa_format(pool, "DUMP_HEAPTRACK_OUTPUT=%s", pipe_path));
    process_end end = watch_program(self, &program);
    close(holding);
    const char *failure = failure_text(pool, wait_for_helper(self->supervisor));
    if (failure)
        hpa_fail(pool, HPA_BAD_INPUT, "%s %s", tool->interpreter, failure);
    if (rename(result, hpa_format(pool, "%s/%ld", self->directory, (long)self->program)) != 0)
        hpa_fail(pool, HPA_BAD_OUTPUT, "cannot rename %s: %s", result, strerror(errno));
    return end;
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
        describe_unseen_memory(self->memory, id, profile);
    }
    hpa_pool_free(scratch);
    return profile;
}

/* Valgrind says in its log why it could not run the program. */
static noreturn void fail_for_no_profile(const session *self, const profiler *tool,
                                         const char *failure)
{
    enum { QUOTED_BYTES = 400 };
    const char *log = hpa_format(self->pool, "%s/%ld.log", self->directory, (long)self->program);
    hpa_text text =
        hpa_is_regular_file(log) ? hpa_read_text_file(self->pool, log) : hpa_text_of("");
    text = hpa_after(text, text.length - HPA_MIN(text.length, QUOTED_BYTES));
    if (failure)
        hpa_fail(self->pool, HPA_BAD_INPUT, "%s, and %s left no profile%s%.*s", failure,
                 tool->title, text.length ? "; its log ends: " : "", (int)text.length, text.data);
    hpa_fail(self->pool, HPA_BAD_INPUT,
             "%s recorded nothing; it cannot see into a static or a set-user-ID binary",
             tool->title);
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
    const char *ending = end->interrupt && !is_normal_interrupt(self, end)
                             ? "was interrupted"
                             : failure_text(task->pool, end->status);
    return ending ? hpa_format(task->pool, "%s %s", program_name(task), ending) : NULL;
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

static recording record_with_own(session *self, const profiler *tool)
{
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
    hpa_pool_free(self->pool);
    return result;
}

recording record(job *self, const profiler *tool, const schedule *times, int input)
{
    session run = {.job = self, .pool = hpa_pool_new(self->pool), .times = times, .input = input};
    /* The directory goes first at the end, so a waiting signal finds nothing to leave behind. */
    run.supervisor = supervisor_new(run.pool);
    run.memory = memory_watch_new(run.pool, is_valgrind(tool));
    if (tool->kind == OWN_RECORDER)
        return record_with_own(&run, tool);
    run.directory = make_directory(run.pool);
    run.lifetimes = lifetime_watch_new(run.pool, run.directory);
    process_end end =
        tool->kind == HEAPTRACK ? run_heaptrack(&run, tool) : run_valgrind(&run, tool);
    recording result = {.failure = failure_of(&run),
                        .missed_children = end.had_children && tool->kind == HEAPTRACK};
    hpa_ranking ids = process_ids(&run);
    HPA_EACH (process, ids) {
        const char *name = hpa_format(self->pool, "process %" PRIu32, process->id);
        hpa_profile *profile = read_process(&run, process->id, name);
        if (profile)
            HPA_PUSH(self->pool, result.processes,
                     (recorded_process){name, process->id, profile,
                                        lifetime_of(run.lifetimes, process->id)});
        else if (!result.failure && ids.count > 1)
            result.failure =
                hpa_format(self->pool, "%s ended without a profile, as after SIGKILL", name);
    }
    if (!result.processes.count) {
        self->exit_status = result.failure ? EXIT_PROGRAM_FAILED : self->exit_status;
        fail_for_no_profile(&run, tool, result.failure);
    }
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
    hpa_append_string(pool, &line, tool->kind == HEAPTRACK ? "heaptrack" : "");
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
