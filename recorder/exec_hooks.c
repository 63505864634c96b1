/*
 * The hooks that start programs. Each puts the recorder into the new program's environment, even an
 * empty one, and tells the collector which program to expect. They may run in a vfork child, which
 * shares its parent's memory, so they build everything on the stack.
 */
#include "obstacle.h"
#include "ring.h"
#include "startup.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static const char PRELOAD[] = "LD_PRELOAD=", RECORDING_PREFIX[] = RECORDING_VARIABLE "=";

static bool sets(const char *variable, const char *prefix)
{
    return strncmp(variable, prefix, strlen(prefix)) == 0;
}

/* The last one counts, as it does for the loader. Empty if there is none. */
static const char *value_in(char *const *environment, const char *prefix)
{
    const char *value = "";
    for (; environment && *environment; environment++)
        if (sets(*environment, prefix))
            value = *environment + strlen(prefix);
    return value;
}

static size_t count_of(char *const *list)
{
    size_t count = 0;
    while (list && list[count])
        count++;
    return count;
}

/* Appends the libraries of a list other than the recorder, each after a colon. */
static void append_other_libraries(char *end, const char *list)
{
    for (size_t length; *(list += strspn(list, ": ")); list += length) {
        length = strcspn(list, ": ");
        if (length == strlen(library_path) && memcmp(list, library_path, length) == 0)
            continue;
        if (end[-1] != '=')
            *end++ = ':';
        end = mempcpy(end, list, length);
    }
    *end = '\0';
}

static bool can_reach_recording(void)
{
    return syscall(SYS_faccessat, AT_FDCWD, library_path, R_OK) == 0
           && syscall(SYS_faccessat, AT_FDCWD, recording_path, R_OK | W_OK) == 0;
}

/* A call of one of the functions that start a program. */
typedef struct {
    int function; /* its index in next_functions */
    int folder, flags;
    const char *path;
    char *const *arguments, *const *environment;
    pid_t *child; /* this and the rest are posix_spawn's */
    const posix_spawn_file_actions_t *actions;
    const posix_spawnattr_t *attributes;
} launch;

static int call_next(const launch *call, char *const *environment)
{
    switch (call->function) {
    case NEXT_execve:
        return NEXT(execve)(call->path, call->arguments, environment);
    case NEXT_execvpe:
        return NEXT(execvpe)(call->path, call->arguments, environment);
    case NEXT_fexecve:
        return NEXT(fexecve)(call->folder, call->arguments, environment);
    case NEXT_execveat:
        return NEXT(execveat)(call->folder, call->path, call->arguments, environment, call->flags);
    default:
        return (call->function == NEXT_posix_spawn ? NEXT(posix_spawn) : NEXT(posix_spawnp))(
            call->child, call->path, call->actions, call->attributes, call->arguments, environment);
    }
}

/* Makes the call with the recorder first in LD_PRELOAD, or with no trace of the recorder. */
static int call_with_recorder(const launch *call, bool preloads)
{
    const char *libraries = value_in(call->environment, PRELOAD);
    char preload[sizeof PRELOAD + strlen(library_path) + 1 + strlen(libraries)];
    append_other_libraries(stpcpy(stpcpy(preload, PRELOAD), preloads ? library_path : ""),
                           libraries);
    char place[sizeof RECORDING_PREFIX + strlen(recording_path)];
    stpcpy(stpcpy(place, RECORDING_PREFIX), recording_path);

    size_t kept = 0;
    char *environment[count_of(call->environment) + 3];
    for (size_t i = 0; call->environment && call->environment[i]; i++)
        if (!sets(call->environment[i], PRELOAD) && !sets(call->environment[i], RECORDING_PREFIX))
            environment[kept++] = call->environment[i];
    if (preload[strlen(PRELOAD)])
        environment[kept++] = preload;
    if (preloads)
        environment[kept++] = place;
    environment[kept] = NULL;
    return call_next(call, environment);
}

/* The file that execvp would run. */
static obstacle obstacle_on_path(const char *name)
{
    const char *folders = getenv("PATH");
    folders = folders ? folders : "/bin:/usr/bin";
    for (size_t length;; folders += length + 1) {
        length = strcspn(folders, ":");
        char path[length + strlen(name) + 2];
        stpcpy(stpcpy(mempcpy(path, folders, length), length ? "/" : ""), name);
        struct stat status;
        if (syscall(SYS_newfstatat, AT_FDCWD, path, &status, 0) == 0 && S_ISREG(status.st_mode)
            && syscall(SYS_faccessat, AT_FDCWD, path, X_OK) == 0)
            return obstacle_in_file(AT_FDCWD, path);
        if (!folders[length])
            return OBSTACLE_NONE;
    }
}

static obstacle obstacle_to(const launch *call)
{
    if (!can_reach_recording())
        return OBSTACLE_OUT_OF_REACH;
    if (names_sanitizer(value_in(call->environment, PRELOAD)))
        return OBSTACLE_SANITIZER;
    bool searches = call->function == NEXT_execvpe || call->function == NEXT_posix_spawnp;
    return searches && !strchr(call->path, '/') ? obstacle_on_path(call->path)
                                                : obstacle_in_file(call->folder, call->path);
}

static void announce_program(event_type type, pid_t process, obstacle found, const char *path)
{
    long_event event = begin_event(strlen(path));
    add_payload(&event, path, strlen(path));
    end_event(&event, type, (uint64_t)process, found, 0);
}

static int start_program(launch call)
{
    if (!is_ready() || !*recording_path || !call.path)
        return call_next(&call, call.environment);
    int saved_errno = errno;
    obstacle found = obstacle_to(&call);
    errno = saved_errno;
    pid_t child = 0, *wanted_child = call.child;
    bool spawns = call.function == NEXT_posix_spawn || call.function == NEXT_posix_spawnp;
    call.child = &child;
    if (!spawns)
        announce_program(EVENT_EXEC, getpid(), found, call.path);

    /* Another `hpanalyze run` inside this one records its own program. */
    const char *named = value_in(call.environment, RECORDING_PREFIX);
    int result =
        *named && strcmp(named, recording_path) != 0
            ? call_next(&call, call.environment)
            : call_with_recorder(&call, is_collector_alive() && !forbids_preloading(found));
    if (!spawns) {
        send_event(EVENT_EXEC_FAILED, (uint64_t)getpid(), 0, 0);
    } else if (result == 0) {
        announce_program(EVENT_SPAWNED, child, found, call.path);
        if (wanted_child)
            *wanted_child = child;
    }
    return result;
}

static int execute(int function, const char *path, char *const *arguments, char *const *environment)
{
    return start_program((launch){.function = function,
                                  .folder = AT_FDCWD,
                                  .path = path,
                                  .arguments = arguments,
                                  .environment = environment});
}

EXPORT int execve(const char *path, char *const arguments[], char *const environment[])
{
    return execute(NEXT_execve, path, arguments, environment);
}

EXPORT int execv(const char *path, char *const arguments[])
{
    return execute(NEXT_execve, path, arguments, environ);
}

EXPORT int execvpe(const char *name, char *const arguments[], char *const environment[])
{
    return execute(NEXT_execvpe, name, arguments, environment);
}

EXPORT int execvp(const char *name, char *const arguments[])
{
    return execute(NEXT_execvpe, name, arguments, environ);
}

EXPORT int execveat(int folder, const char *path, char *const arguments[],
                    char *const environment[], int flags)
{
    return start_program((launch){.function = NEXT_execveat,
                                  .folder = folder,
                                  .flags = flags,
                                  .path = path,
                                  .arguments = arguments,
                                  .environment = environment});
}

EXPORT int fexecve(int file, char *const arguments[], char *const environment[])
{
    return start_program((launch){.function = NEXT_fexecve,
                                  .folder = file,
                                  .path = "",
                                  .arguments = arguments,
                                  .environment = environment});
}

/* `rest` has the arguments after the first, a NULL, and for execle the environment. */
static int execute_list(int function, const char *path, const char *first, va_list rest,
                        bool has_environment)
{
    va_list copy;
    va_copy(copy, rest);
    size_t count = 0;
    for (const char *argument = first; argument; argument = va_arg(copy, const char *))
        count++;
    va_end(copy);
    char *arguments[count + 1];
    arguments[0] = (char *)first;
    for (size_t i = 1; i <= count; i++)
        arguments[i] = va_arg(rest, char *);
    return execute(function, path, arguments, has_environment ? va_arg(rest, char **) : environ);
}

#define LIST_HOOK(name, function, has_environment)                                                 \
    EXPORT int name(const char *path, const char *first, ...)                                      \
    {                                                                                              \
        va_list rest;                                                                              \
        va_start(rest, first);                                                                     \
        int result = execute_list(function, path, first, rest, has_environment);                   \
        va_end(rest);                                                                              \
        return result;                                                                             \
    }

LIST_HOOK(execl, NEXT_execve, false)
LIST_HOOK(execle, NEXT_execve, true)
LIST_HOOK(execlp, NEXT_execvpe, false)

#define SPAWN_HOOK(name)                                                                           \
    EXPORT int name(pid_t *child, const char *path, const posix_spawn_file_actions_t *actions,     \
                    const posix_spawnattr_t *attributes, char *const arguments[],                  \
                    char *const environment[])                                                     \
    {                                                                                              \
        return start_program((launch){NEXT_##name, AT_FDCWD, 0, path, arguments, environment,      \
                                      child, actions, attributes});                                \
    }

SPAWN_HOOK(posix_spawn)
SPAWN_HOOK(posix_spawnp)

/* ---- system and popen, which start their shell without passing the hooks above ---- */

static char *append_quoted(char *end, const char *text)
{
    *end++ = '\'';
    for (; *text; text++)
        end = *text == '\'' ? stpcpy(end, "'\\''") : mempcpy(end, text, 1);
    return stpcpy(end, "'");
}

/* The room for a command that restores the recorder, or 1 if the environment still has it. */
static size_t room_to_restore(const char *command)
{
    enum { QUOTED_BYTES_PER_BYTE = 4, FIXED_BYTES = 128 };
    if (!is_ready() || !command || !is_collector_alive())
        return 1;
    int saved_errno = errno;
    bool can_reach = can_reach_recording();
    errno = saved_errno;
    if (!can_reach)
        announce_program(EVENT_SPAWNED, 0, OBSTACLE_OUT_OF_REACH, "sh");
    if (!can_reach
        || (sets(value_in(environ, PRELOAD), library_path) && *value_in(environ, RECORDING_PREFIX)))
        return 1;
    return FIXED_BYTES
           + QUOTED_BYTES_PER_BYTE
                 * (strlen(command) + strlen(library_path) + strlen(recording_path));
}

/* Other threads may be reading the environment, so the shell sets the variables and starts anew. */
static const char *restoring(char *room, size_t size, const char *command)
{
    if (size == 1)
        return command;
    char *end = append_quoted(stpcpy(room, PRELOAD), library_path);
    end = stpcpy(stpcpy(end, "${LD_PRELOAD:+:$LD_PRELOAD} "), RECORDING_PREFIX);
    end = stpcpy(append_quoted(end, recording_path), " exec /bin/sh -c ");
    stpcpy(append_quoted(end, command), " sh");
    return room;
}

EXPORT int system(const char *command)
{
    char room[room_to_restore(command)];
    int status = NEXT(system)(restoring(room, sizeof room, command));
    if (command && status != -1)
        send_event(EVENT_REAPED, 0, (uint64_t)status, 0);
    return status;
}

EXPORT FILE *popen(const char *command, const char *direction)
{
    char room[room_to_restore(command)];
    return NEXT(popen)(restoring(room, sizeof room, command), direction);
}

EXPORT int pclose(FILE *stream)
{
    int status = is_ready() ? NEXT(pclose)(stream) : -1;
    if (status != -1)
        send_event(EVENT_REAPED, 0, (uint64_t)status, 0);
    return status;
}
