#include "record/process.h"

#include "base/hash.h"
#include "base/platform.h"
#include "record/family.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static bool is_executable(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

const char *find_program(hpa_pool *pool, const char *name)
{
    if (strchr(name, '/'))
        return is_executable(name) ? name : NULL;
    const char *variable = getenv("PATH");
    hpa_text rest = hpa_text_of(variable ? variable : "/usr/bin:/bin"), directory;
    while (hpa_take_field(&rest, ":", &directory)) {
        const char *path =
            hpa_format(pool, "%s/%s", directory.length ? hpa_copy(pool, directory) : ".", name);
        if (is_executable(path))
            return path;
    }
    return NULL;
}

struct supervisor {
    hpa_pool *pool;
    sigset_t watched, original_mask;
    pid_t program, helper;
    double start, end_time; /* of the program */
    uint64_t own_peak_rss;  /* when it was started */
    bool has_helper_ended, has_told_of_stragglers;
    int helper_status;
    process_end end;
    int ending_signal;     /* what every child gets, also one that is adopted later; or 0 */
    bool spares_the_group; /* the terminal has sent it to our process group already */
    hpa_map signalled;     /* the children that have had it */
};

static void end_supervision(void *argument)
{
    const supervisor *self = argument;
    sigprocmask(SIG_SETMASK, &self->original_mask, NULL);
}

supervisor *supervisor_new(hpa_pool *pool)
{
    static const int INTERRUPTS[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    supervisor *self = HPA_NEW(pool, supervisor, 1);
    self->pool = pool;
    sigemptyset(&self->watched);
    sigaddset(&self->watched, SIGCHLD);
    /* If it were ignored, the system would discard the program's exit status. */
    (void)signal(SIGCHLD, SIG_DFL);
    for (size_t i = 0; i < HPA_COUNT(INTERRUPTS); i++) {
        struct sigaction action;
        sigaction(INTERRUPTS[i], NULL, &action);
        if (action.sa_handler != SIG_IGN) /* as under nohup */
            sigaddset(&self->watched, INTERRUPTS[i]);
    }
    sigprocmask(SIG_BLOCK, &self->watched, &self->original_mask);
    hpa_adopt_orphans();
    return hpa_own(pool, self, end_supervision);
}

static char *const *terminated(hpa_pool *pool, const hpa_strings *strings)
{
    char **list = HPA_NEW(pool, char *, strings->count + 1);
    for (size_t i = 0; i < strings->count; i++)
        list[i] = hpa_copy(pool, hpa_text_of(strings->items[i]));
    return list;
}

static char *const *environment_with(hpa_pool *pool, const hpa_strings *settings)
{
    hpa_strings all = {0};
    for (char **entry = hpa_environment(); *entry; entry++) {
        bool is_replaced = false;
        HPA_EACH (setting, *settings)
            is_replaced = is_replaced || strncmp(*entry, *setting, strcspn(*setting, "=") + 1) == 0;
        if (!is_replaced)
            HPA_PUSH(pool, all, *entry);
    }
    HPA_EACH (setting, *settings)
        HPA_PUSH(pool, all, *setting);
    return terminated(pool, &all);
}

static pid_t spawn(supervisor *self, const launch *what, const char *helper_output)
{
    char *const *arguments = terminated(self->pool, &what->arguments);
    char *const *environment = environment_with(self->pool, &what->environment);
    /* hpanalyze ignores these two, and that would pass through exec. */
    sigset_t defaults;
    sigemptyset(&defaults);
    sigaddset(&defaults, SIGPIPE);
    sigaddset(&defaults, SIGXFSZ);
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_t files;
    posix_spawnattr_init(&attributes);
    posix_spawn_file_actions_init(&files);
    posix_spawnattr_setsigdefault(&attributes, &defaults);
    posix_spawnattr_setsigmask(&attributes, &self->original_mask);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK
                                              | (helper_output ? POSIX_SPAWN_SETPGROUP : 0));
    if (what->input != STDIN_FILENO)
        posix_spawn_file_actions_adddup2(&files, what->input, STDIN_FILENO);
    if (helper_output) {
        posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, helper_output,
                                         O_WRONLY | O_CREAT | O_EXCL, 0600);
        posix_spawn_file_actions_addopen(&files, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    }
    pid_t process;
    int failure = posix_spawn(&process, what->path, &files, &attributes, arguments, environment);
    posix_spawn_file_actions_destroy(&files);
    posix_spawnattr_destroy(&attributes);
    if (failure)
        hpa_fail(self->pool, HPA_UNSUPPORTED, "cannot run %s: %s", what->path, strerror(failure));
    return process;
}

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

void start_helper(supervisor *self, const launch *what, const char *output)
{
    self->helper = spawn(self, what, output);
}

pid_t start_program(supervisor *self, const launch *what)
{
    self->own_peak_rss = restart_own_peak_rss(self->pool);
    self->start = seconds_now();
    return self->program = spawn(self, what, NULL);
}

double seconds_running(const supervisor *self)
{
    return seconds_now() - self->start;
}

const process_end *end_of_family(const supervisor *self)
{
    return &self->end;
}

/* Passes the ending signal, if there is one, to the children that have not had it. Returns whether
 * there are any children besides the helper. */
static bool tend_children(supervisor *self)
{
    bool has_any = false;
    hpa_ids children = own_children(self->pool);
    HPA_EACH (child, children) {
        pid_t process = (pid_t)*child;
        if (process == self->helper)
            continue;
        has_any = true;
        if (!self->ending_signal || hpa_map_get(&self->signalled, *child) != HPA_NONE)
            continue;
        hpa_map_put(self->pool, &self->signalled, *child, 0);
        if (!self->spares_the_group || getpgid(process) != getpgrp())
            kill(process, self->ending_signal);
    }
    hpa_release(children.items);
    return has_any;
}

static void signal_family(supervisor *self, int number, bool spares_the_group)
{
    self->ending_signal = number;
    self->spares_the_group = spares_the_group;
    self->signalled = (hpa_map){0};
    tend_children(self);
}

/* The terminal sends Ctrl-C to its whole process group, so there it is passed on only to those who
 * have left the group. A second interrupt kills, in case the program does not heed the first. */
static void take_interrupt(supervisor *self, const siginfo_t *info)
{
    if (self->end.interrupt)
        signal_family(self, SIGKILL, false);
    else
        signal_family(self, info->si_signo, info->si_code != SI_USER && info->si_code != SI_QUEUE);
    self->end.interrupt = info->si_signo;
}

static void note_end_of_child(supervisor *self, pid_t child, int status)
{
    if (child == self->helper) {
        self->has_helper_ended = true;
        self->helper_status = status;
        return;
    }
    HPA_PUSH(self->pool, self->end.collected, (ended_child){child, status});
    if (child == self->program) {
        self->end.status = status;
        self->end.has_program_ended = true;
        self->end_time = seconds_now();
    } else if (status && self->end.interrupt) {
        self->end.has_casualty = true;
    } else if (status && WIFEXITED(status) && self->end.has_program_ended
               && !self->end.failed_straggler.pid) {
        self->end.failed_straggler = (ended_child){child, status};
    }
}

/* Until its exec, the program shared our memory, and the kernel's mark includes that time. So only
 * a mark above our own is the program's. */
static void note_peak_rss(supervisor *self, const struct rusage *usage)
{
    enum { KIB = 1024, SPAWNING_BYTES = 512 * KIB };
    uint64_t bytes = (uint64_t)usage->ru_maxrss * KIB;
    self->end.peak_rss = bytes > self->own_peak_rss + SPAWNING_BYTES ? bytes : 0;
}

static void note_peak_rss_so_far(supervisor *self)
{
    if (self->end.has_program_ended)
        return;
    hpa_pool *scratch = hpa_pool_new(self->pool);
    self->end.peak_rss =
        size_after(process_file(scratch, (uint32_t)self->program, "status"), "\nVmHWM:");
    hpa_pool_free(scratch);
}

/* Ctrl-C may end a child before we have taken it ourselves, so it is looked for at each end. */
static void take_waiting_interrupts(supervisor *self)
{
    sigset_t interrupts = self->watched;
    sigdelset(&interrupts, SIGCHLD);
    for (siginfo_t info; sigtimedwait(&interrupts, &info, &(struct timespec){0}) > 0;)
        take_interrupt(self, &info);
}

static void collect_ended(supervisor *self, const observer *watcher)
{
    for (;;) {
        siginfo_t info = {0};
        if (waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || !info.si_pid)
            return;
        if (info.si_pid != self->helper)
            self->end.had_children |=
                info.si_pid != self->program || has_waited_for_children(self->pool, self->program);
        if (info.si_pid == self->program)
            watcher->program_ended(watcher->context);
        int status = 0;
        struct rusage usage = {0};
        wait4(info.si_pid, &status, 0, &usage);
        if (info.si_pid == self->program)
            note_peak_rss(self, &usage);
        take_waiting_interrupts(self);
        note_end_of_child(self, info.si_pid, status);
    }
}

bool wait_for_family(supervisor *self, const observer *watcher, double until)
{
    static const double PATIENCE_SECONDS = 1;
    for (int number = SIGCHLD;;) {
        struct timespec pause = watcher->look(watcher->context);
        if (number == SIGCHLD)
            collect_ended(self, watcher);
        if (number == SIGCHLD && self->end.has_program_ended && !tend_children(self))
            return true;
        if (self->end.has_program_ended && !self->has_told_of_stragglers
            && seconds_now() - self->end_time >= PATIENCE_SECONDS) {
            watcher->stragglers_remain(watcher->context);
            self->has_told_of_stragglers = true;
        }
        if (!self->end.interrupt && seconds_running(self) >= until) {
            note_peak_rss_so_far(self);
            return false;
        }
        siginfo_t info;
        number = sigtimedwait(&self->watched, &info, &pause);
        if (number > 0 && number != SIGCHLD)
            take_interrupt(self, &info);
    }
}

bool terminate_family(supervisor *self)
{
    static const double PATIENCE_SECONDS = 10;
    static const struct timespec PAUSE = {.tv_nsec = 100L * 1000 * 1000};
    double start = seconds_now();
    signal_family(self, SIGTERM, false);
    for (;;) {
        while (waitpid(-1, NULL, WNOHANG) > 0)
            continue;
        if (!tend_children(self))
            return self->ending_signal == SIGTERM;
        int number = sigtimedwait(&self->watched, NULL, &PAUSE);
        if ((number > 0 && number != SIGCHLD) || seconds_now() - start >= PATIENCE_SECONDS)
            signal_family(self, SIGKILL, false);
    }
}

int wait_for_helper(supervisor *self)
{
    if (!self->has_helper_ended)
        waitpid(self->helper, &self->helper_status, 0);
    return self->helper_status;
}

bool is_crash_signal(int number)
{
    static const int CRASHES[] = {SIGSEGV, SIGBUS,  SIGILL,  SIGFPE,  SIGABRT,
                                  SIGSYS,  SIGTRAP, SIGKILL, SIGXCPU, SIGXFSZ};
    for (size_t i = 0; i < HPA_COUNT(CRASHES); i++)
        if (number == CRASHES[i])
            return true;
    return false;
}

const char *failure_text(hpa_pool *pool, int status)
{
    if (WIFSIGNALED(status))
        return hpa_format(pool, "was killed by signal %d (%s)", WTERMSIG(status),
                          strsignal(WTERMSIG(status)));
    return WEXITSTATUS(status) ? hpa_format(pool, "exited with %d", WEXITSTATUS(status)) : NULL;
}
