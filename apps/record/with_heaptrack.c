#include "record/with_heaptrack.h"

#include "record/executable.h"
#include "record/family.h"
#include "record/lineage.h"
#include "record/preload.h"
#include "recorder/heaptrack/shim.h"
#include "recorder/obstacle.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define USE_OUR_OWN "--with hpanalyze records that"

struct heaptrack_run {
    hpa_pool *pool;
    supervisor *processes;
    const profiler *tool;
    const char *directory;
    const char *shim; /* NULL if this hpanalyze was copied without it */
    int events;       /* the named pipe, from our side */
    int progress_file;
    char progress;     /* a shim_progress, once the program has ended */
    double last_alive; /* when the program was last seen to have a thread of its own */
    bool has_hung;
};

void require_fit_for_heaptrack(hpa_pool *pool, const hpa_strings *command)
{
    /* heaptrack writes the command as one line, through a buffer of 4 KiB. */
    enum { LONGEST_COMMAND = 4000 };
    size_t length = 0;
    bool has_newline = false;
    HPA_EACH (word, *command) {
        length += strlen(*word) + 1;
        has_newline |= strchr(*word, '\n') != NULL;
    }
    if (has_newline || length > LONGEST_COMMAND)
        hpa_fail(pool, HPA_UNSUPPORTED, "heaptrack cannot record a command %s; " USE_OUR_OWN,
                 has_newline ? "with a line break in it"
                             : hpa_format(pool, "of more than %d bytes", LONGEST_COMMAND));
}

static void close_files(void *argument)
{
    const heaptrack_run *self = argument;
    if (self->events >= 0)
        close(self->events);
    if (self->progress_file >= 0)
        close(self->progress_file);
}

static const char *path_of(const heaptrack_run *self, const char *name)
{
    return hpa_format(self->pool, "%s/%s", self->directory, name);
}

/* The preloaded library writes events to a named pipe, and the interpreter adds their names. We
 * hold the pipe open too, so that the interpreter ends even if the library never starts. */
static void start_interpreter(heaptrack_run *self)
{
    hpa_pool *pool = self->pool;
    const char *path = path_of(self, "events");
    int reading = mkfifo(path, 0600) == 0 ? open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC) : -1;
    self->events = reading >= 0 ? open(path, O_WRONLY | O_CLOEXEC) : -1;
    if (self->events < 0 || fcntl(reading, F_SETFL, 0) != 0)
        hpa_fail(pool, HPA_BAD_OUTPUT, "cannot make the pipe %s: %s", path, strerror(errno));
    launch interpreter = {.path = self->tool->interpreter, .input = reading};
    HPA_PUSH(pool, interpreter.arguments, interpreter.path);
    /* Its libdw would otherwise download debug files. */
    HPA_PUSH(pool, interpreter.environment, "DEBUGINFOD_URLS=");
    start_helper(self->processes, &interpreter, path_of(self, "interpreted"));
    close(reading);
}

static void add_shim(heaptrack_run *self, launch *program)
{
    const char *path = path_of(self, "progress");
    self->progress_file = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (self->progress_file < 0 || write(self->progress_file, &self->progress, 1) != 1)
        hpa_fail(self->pool, HPA_BAD_OUTPUT, "cannot write %s: %s", path, strerror(errno));
    HPA_PUSH(self->pool, program->environment,
             hpa_format(self->pool, PROGRESS_VARIABLE "=%s", path));
}

heaptrack_run *start_heaptrack(hpa_pool *pool, supervisor *processes, const profiler *tool,
                               const char *directory, launch *program)
{
    heaptrack_run *self = HPA_NEW(pool, heaptrack_run, 1);
    *self = (heaptrack_run){.pool = pool,
                            .processes = processes,
                            .tool = tool,
                            .directory = directory,
                            .shim = find_own_library(pool, "libhpanalyze_heaptrack_shim.so"),
                            .events = -1,
                            .progress_file = -1};
    hpa_own(pool, self, close_files);
    hpa_strings libraries = {0};
    if (self->shim) {
        add_shim(self, program);
        HPA_PUSH(pool, libraries, self->shim);
    }
    HPA_PUSH(pool, libraries, tool->preload);
    HPA_PUSH(pool, program->environment, preload_setting(pool, libraries));
    HPA_PUSH(pool, program->environment,
             hpa_format(pool, "DUMP_HEAPTRACK_OUTPUT=%s", path_of(self, "events")));
    start_interpreter(self);
    return self;
}

/* A process ends with its last thread, and heaptrack adds one that never ends and takes no signal.
 */
static bool has_only_heaptracks_thread(const heaptrack_run *self, pid_t program)
{
    hpa_pool *scratch = hpa_pool_new(self->pool);
    uint32_t thread = lone_surviving_thread(scratch, (uint32_t)program);
    bool is_heaptracks = thread
                         && hpa_find(process_file(scratch, thread, "status"), "\nSigBlk:\tffff")
                         && hpa_find(process_file(scratch, thread, "maps"), self->tool->preload);
    hpa_pool_free(scratch);
    return is_heaptracks;
}

void watch_heaptrack(heaptrack_run *self, pid_t program)
{
    static const double PATIENCE_SECONDS = 1;
    double now = seconds_running(self->processes);
    if (end_of_family(self->processes)->has_program_ended
        || !has_only_heaptracks_thread(self, program)) {
        self->last_alive = now;
    } else if (now - self->last_alive > PATIENCE_SECONDS) {
        kill(program, SIGKILL);
        self->has_hung = true;
    }
}

void finish_heaptrack(heaptrack_run *self, pid_t program)
{
    close(self->events);
    self->events = -1;
    const char *failure = failure_text(self->pool, wait_for_helper(self->processes)),
               *result = path_of(self, "interpreted");
    if (failure)
        hpa_fail(self->pool, HPA_BAD_INPUT, "%s %s", self->tool->interpreter, failure);
    if (rename(result, path_of(self, hpa_format(self->pool, "%ld", (long)program))) != 0)
        hpa_fail(self->pool, HPA_BAD_OUTPUT, "cannot rename %s: %s", result, strerror(errno));
    if (pread(self->progress_file, &self->progress, 1, 0) != 1)
        self->progress = SHIM_NOT_LOADED;
}

const char *heaptrack_hang_text(const heaptrack_run *self)
{
    return self->has_hung ? "left main by pthread_exit, after which heaptrack's own thread kept it "
                            "from ending (" USE_OUR_OWN "); it was killed"
                          : NULL;
}

void check_heaptrack_ending(const heaptrack_run *self, hpa_profile *profile)
{
    if (!self->shim)
        hpa_warn(
            profile, "no-shim",
            "this hpanalyze lacks libhpanalyze_heaptrack_shim.so, so heaptrack may have missed "
            "memalign, the destructors of libraries, and the last events before _exit");
    else if (self->progress != SHIM_EXITED && !hpa_omits(&profile->coverage, HPA_CUT_OFF))
        hpa_omit(profile, HPA_CUT_OFF,
                 "the recording is cut off: the program did not reach the end of exit, so its last "
                 "events are missing");
    if (self->shim && self->progress != SHIM_EXITED && !end_of_family(self->processes)->status)
        profile->remark =
            "heaptrack loses a program at _exit, and at the exec by which env, nice or "
            "a script starts another; " USE_OUR_OWN;
}

const char *why_heaptrack_is_empty(const heaptrack_run *self, bool has_failed)
{
    obstacle found = obstacle_in_file(AT_FDCWD, self->tool->program);
    if (!found && inspect_executable(self->pool, self->tool->program).has_own_malloc)
        found = OBSTACLE_OWN_ALLOCATOR;
    if (found)
        return obstacle_text(found);
    if (self->progress == SHIM_EXITED)
        return "the program closed the file that heaptrack writes to; " USE_OUR_OWN;
    return hpa_format(self->pool,
                      "the program ended%s before heaptrack had written anything; " USE_OUR_OWN,
                      has_failed ? "" : " by _exit or exec");
}
