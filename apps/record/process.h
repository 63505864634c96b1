/* Starting programs, and waiting for them and for their descendants. No shell is involved. */
#pragma once

#include "base/text.h"

#include <signal.h>
#include <sys/types.h>
#include <time.h>

/* The path of an executable file: `name` if it has a slash, else found on the PATH. Or NULL. */
const char *find_program(hpa_pool *pool, const char *name);

/*
 * While it lasts, this process takes SIGINT and the like only where it waits, and adopts the
 * orphans of its children. It ends with the pool; a signal that is still waiting then acts.
 */
typedef struct supervisor supervisor;
supervisor *supervisor_new(hpa_pool *pool);

typedef struct {
    hpa_strings arguments;   /* the first is the name that the program sees */
    hpa_strings environment; /* NAME=VALUE, in place of or in addition to our own */
    const char *path;
    int input; /* the descriptor for its standard input; 0 is our own */
} launch;

/* There is at most one helper. It has the file `output` for standard output, and no standard error.
 * It has a process group of its own, so that Ctrl-C does not reach it. */
void start_helper(supervisor *self, const launch *what, const char *output);

/* Starts the program to record. The supervisor then waits for it and for all its descendants. */
pid_t start_program(supervisor *self, const launch *what);

typedef struct {
    pid_t pid;
    int status;
} ended_child;

/* What is known so far of how the program and its descendants have ended. */
typedef struct {
    HPA_VEC(ended_child) collected; /* the program and the orphans */
    int status;                     /* the program's, as from waitpid; 0 while it runs */
    int interrupt;                  /* the signal that asked us to end, or 0 */
    bool has_casualty;              /* an orphan did not exit with 0 after that signal */
    bool has_program_ended;
    /* The first process that outlived the program and then exited with another status than 0. */
    ended_child failed_straggler;
    /* The kernel's high-water mark of the program's RSS, or of a child's that it has waited for. 0
     * if that is not known. */
    uint64_t peak_rss;
    bool had_children; /* as far as the system tells */
} process_end;

const process_end *end_of_family(const supervisor *self);

/* The time since the program was started. */
double seconds_running(const supervisor *self);

/* What is called during the wait. */
typedef struct {
    struct timespec (*look)(void *context); /* returns how long to wait before it is called again */
    void (*program_ended)(void *context);   /* while /proc still has the program's last figures */
    void (*stragglers_remain)(void *context); /* once, if descendants outlive it by a second */
    void *context;
} observer;

/* Returns true when the program and every orphan have ended, or false once the program has run for
 * `until` seconds, which may be INFINITY. After an interrupt, it waits for their end in any case.
 * The helper is not waited for. */
bool wait_for_family(supervisor *self, const observer *watcher, double until);

/* Sends them SIGTERM, and SIGKILL after ten seconds or an interrupt, and waits until they have
 * ended. Their statuses are not noted. Returns whether SIGTERM was enough. */
bool terminate_family(supervisor *self);

/* Returns its status. */
int wait_for_helper(supervisor *self);

/* Whether a process that this signal ends has crashed, and was not just asked to end. */
bool is_crash_signal(int number);

/* "exited with 3", "was killed by signal 11 (Segmentation fault)". NULL for success. */
const char *failure_text(hpa_pool *pool, int status);
