/* The hooks that tell how processes fork and end, and what threads are called. Only a process's
 * parent learns that it crashed, so the parent's calls of wait are passed on. */
#include "ring.h"
#include "sampler.h"
#include "sites.h"
#include "startup.h"

#include <stdarg.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static void in_forked_child(void)
{
    start_forked_image();
    reseed_sampler();
}

__attribute__((constructor)) static void start(void)
{
    if (is_ready() && recording)
        pthread_atfork(announce_fork, NULL, in_forked_child);
}

/* The recording goes on after this, since other libraries free memory in later destructors. */
static void announce_exit(void)
{
    if (!is_ready())
        return;
    await_last_survey();
    send_event(EVENT_EXIT, (uint64_t)getpid(), 0, 0);
}

/* libstdc++ offers this to memory checkers. It frees the pool in which exceptions are made when
 * malloc fails, which would otherwise look like a leak of every C++ program. */
__attribute__((weak, visibility("default"))) void
free_cxx_pool(void) __asm__("_ZN9__gnu_cxx9__freeresEv");

__attribute__((destructor)) static void finish(void)
{
    if (free_cxx_pool && is_ready() && recording)
        free_cxx_pool();
    announce_exit();
}

EXPORT void _exit(int status)
{
    announce_exit();
    NEXT(_exit)(status);
    __builtin_unreachable();
}

EXPORT void _Exit(int status)
{
    _exit(status);
}

EXPORT void quick_exit(int status)
{
    announce_exit();
    NEXT(quick_exit)(status);
    __builtin_unreachable();
}

/* The parent ends inside the C library, without passing the hook on _exit. */
EXPORT int daemon(int keeps_folder, int keeps_files)
{
    announce_exit();
    return NEXT(daemon)(keeps_folder, keeps_files);
}

EXPORT pid_t wait4(pid_t wanted, int *status, int options, struct rusage *usage)
{
    int own_status = 0;
    struct rusage own_usage;
    status = status ? status : &own_status;
    usage = usage ? usage : &own_usage;
    pid_t child = is_ready() ? NEXT(wait4)(wanted, status, options, usage) : -1;
    if (child > 0 && (WIFEXITED(*status) || WIFSIGNALED(*status)))
        send_event(EVENT_REAPED, (uint64_t)child, (uint64_t)*status, (uint64_t)usage->ru_minflt);
    return child;
}

EXPORT pid_t wait3(int *status, int options, struct rusage *usage)
{
    return wait4(-1, status, options, usage);
}

EXPORT pid_t waitpid(pid_t wanted, int *status, int options)
{
    return wait4(wanted, status, options, NULL);
}

EXPORT pid_t wait(int *status)
{
    return wait4(-1, status, 0, NULL);
}

EXPORT int waitid(idtype_t kind, id_t wanted, siginfo_t *info, int options)
{
    siginfo_t own_info = {0};
    info = info ? info : &own_info;
    int result = is_ready() ? NEXT(waitid)(kind, wanted, info, options) : -1;
    if (result != 0 || !info->si_pid)
        return result;
    if (info->si_code == CLD_EXITED)
        send_event(EVENT_REAPED, (uint64_t)info->si_pid, (uint64_t)W_EXITCODE(info->si_status, 0),
                   0);
    else if (info->si_code == CLD_KILLED || info->si_code == CLD_DUMPED)
        send_event(EVENT_REAPED, (uint64_t)info->si_pid, (uint64_t)info->si_status, 0);
    return result;
}

EXPORT int pthread_setname_np(pthread_t thread, const char *name)
{
    int result = is_ready() ? NEXT(pthread_setname_np)(thread, name) : -1;
    note_thread_renamed();
    return result;
}

EXPORT int prctl(int option, ...)
{
    unsigned long words[4];
    va_list rest;
    va_start(rest, option);
    for (size_t i = 0; i < 4; i++)
        words[i] = va_arg(rest, unsigned long);
    va_end(rest);
    int result = is_ready() ? NEXT(prctl)(option, words[0], words[1], words[2], words[3]) : -1;
    if (option == PR_SET_NAME)
        note_thread_renamed();
    return result;
}
