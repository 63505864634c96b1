#include "record/process.h"

#include "base/platform.h"
#include "record/family.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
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
    pid_t ended_helper; /* one that was collected while waiting for the family */
    int helper_status;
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

pid_t start_process(supervisor *self, const launch *what)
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
                                              | (what->helper_output ? POSIX_SPAWN_SETPGROUP : 0));
    if (what->input != STDIN_FILENO)
        posix_spawn_file_actions_adddup2(&files, what->input, STDIN_FILENO);
    if (what->helper_output) {
        posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, what->helper_output,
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

/* The terminal sends Ctrl-C to its whole process group, so there it is passed on only to those who
 * have left the group. A second interrupt kills, in case the program does not heed the first. */
static void pass_on(const supervisor *self, const siginfo_t *info, pid_t helper, bool is_second)
{
    bool reached_the_group = info->si_code != SI_USER && info->si_code != SI_QUEUE;
    hpa_ids children = own_children(self->pool);
    HPA_EACH (child, children) {
        pid_t process = (pid_t)*child;
        if (process != helper && (is_second || !reached_the_group || getpgid(process) != getpgrp()))
            kill(process, is_second ? SIGKILL : info->si_signo);
    }
}

/* Collects the children that have ended. Returns whether `program` was among them. */
static bool collect_ended(supervisor *self, pid_t program, pid_t helper, const observer *watcher,
                          process_end *end)
{
    bool has_program = false;
    for (;;) {
        siginfo_t info = {0};
        if (waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || !info.si_pid)
            return has_program;
        int status = 0;
        if (info.si_pid != helper)
            end->had_children |=
                info.si_pid != program || has_waited_for_children(self->pool, program);
        if (info.si_pid == program)
            watcher->program_ended(watcher->context);
        waitpid(info.si_pid, &status, 0);
        if (info.si_pid != helper)
            HPA_PUSH(self->pool, end->collected, (ended_child){info.si_pid, status});
        if (info.si_pid == program) {
            end->status = status;
            has_program = true;
        } else if (info.si_pid == helper) {
            self->ended_helper = helper;
            self->helper_status = status;
        }
    }
}

static bool has_stragglers(const supervisor *self, pid_t helper)
{
    hpa_ids children = own_children(self->pool);
    HPA_EACH (child, children)
        if ((pid_t)*child != helper)
            return true;
    return false;
}

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

process_end wait_for_family(supervisor *self, pid_t program, pid_t helper, const observer *watcher)
{
    static const double PATIENCE_SECONDS = 1;
    process_end end = {0};
    bool has_ended = false, has_told = false;
    double end_time = 0;
    for (int number = SIGCHLD;;) {
        struct timespec pause = watcher->look(watcher->context);
        if (number == SIGCHLD && collect_ended(self, program, helper, watcher, &end)) {
            has_ended = true;
            end_time = seconds_now();
        }
        if (number == SIGCHLD && has_ended && !has_stragglers(self, helper)) {
            /* Ctrl-C may have ended the program before we have taken it ourselves. */
            while ((number = sigtimedwait(&self->watched, NULL, &(struct timespec){0})) > 0)
                end.interrupt = number == SIGCHLD ? end.interrupt : number;
            return end;
        }
        if (has_ended && !has_told && seconds_now() - end_time >= PATIENCE_SECONDS) {
            watcher->stragglers_remain(watcher->context);
            has_told = true;
        }
        siginfo_t info;
        number = sigtimedwait(&self->watched, &info, &pause);
        if (number > 0 && number != SIGCHLD) {
            pass_on(self, &info, helper, end.interrupt != 0);
            end.interrupt = number;
        }
    }
}

int wait_for_helper(supervisor *self, pid_t helper)
{
    if (self->ended_helper != helper)
        waitpid(helper, &self->helper_status, 0);
    return self->helper_status;
}

const char *failure_text(hpa_pool *pool, int status)
{
    if (WIFSIGNALED(status))
        return hpa_format(pool, "was killed by signal %d (%s)", WTERMSIG(status),
                          strsignal(WTERMSIG(status)));
    return WEXITSTATUS(status) ? hpa_format(pool, "exited with %d", WEXITSTATUS(status)) : NULL;
}
