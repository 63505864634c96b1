/* Records a program with heaptrack's preloaded library and its interpreter. */
#pragma once

#include "record/process.h"
#include "record/profiler.h"

typedef struct heaptrack_run heaptrack_run;

/* Fails for a command that heaptrack would choke on, but only after the whole run. */
void require_fit_for_heaptrack(hpa_pool *pool, const hpa_strings *command);

/* Starts the interpreter, and adds heaptrack to the program's environment. */
heaptrack_run *start_heaptrack(hpa_pool *pool, supervisor *processes, const profiler *tool,
                               const char *directory, launch *program);

/* To be called often while the program runs. Kills it if only heaptrack's own thread is left. */
void watch_heaptrack(heaptrack_run *self, pid_t program);

/* Leaves the profile in the directory, named by the program's process id. */
void finish_heaptrack(heaptrack_run *self, pid_t program);

/* If the program had to be killed, the reason, as a clause about it. Otherwise NULL. */
const char *heaptrack_hang_text(const heaptrack_run *self);

/* Says in the profile if the program did not get to the end of heaptrack's recording. */
void check_heaptrack_ending(const heaptrack_run *self, hpa_profile *profile);

/* Why a program left no profile, and what to do. */
const char *why_heaptrack_is_empty(const heaptrack_run *self, bool has_failed);
