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
    /* A helper has this file for standard output, and no standard error. It has a process group of
     * its own, so that Ctrl-C does not reach it. */
    const char *helper_output;
} launch;

pid_t start_process(supervisor *self, const launch *what);

typedef struct {
    pid_t pid;
    int status;
} ended_child;

typedef struct {
    HPA_VEC(ended_child) collected; /* the program and the orphans */
    int status;        /* as from waitpid */
    int interrupt;     /* the signal that ended the wait early, or 0 */
    bool had_children; /* as far as the system tells */
} process_end;

/* What is called during the wait. */
typedef struct {
    struct timespec (*look)(void *context); /* returns how long to wait before it is called again */
    void (*program_ended)(void *context);   /* while /proc still has the program's last figures */
    void (*stragglers_remain)(void *context); /* once, if descendants outlive it by a second */
    void *context;
} observer;

/* Until `program` and every orphan have ended. `helper`, or 0, is not waited for. */
process_end wait_for_family(supervisor *self, pid_t program, pid_t helper, const observer *watcher);

/* Returns its status. */
int wait_for_helper(supervisor *self, pid_t helper);

/* "exited with 3", "was killed by signal 11 (Segmentation fault)". NULL for success. */
const char *failure_text(hpa_pool *pool, int status);
