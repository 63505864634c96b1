/* One run of a program under a profiler. */
#pragma once

#include "job/job.h"
#include "record/profiler.h"
#include "record/recorded.h"

/* When a recording ends, and what happens while it lasts. The times need our own recorder. */
typedef struct {
    double duration; /* the seconds after which it ends although the program runs on, or 0 */
    double interval; /* the seconds between two calls of `take_interim`, or 0 */
    /* It gets the recording so far. That belongs to the pool of `task`, which ends afterwards. */
    void (*take_interim)(job *task, recording so_far, void *context);
    void *context;
    bool may_end_by_interrupt; /* if the program then exits with 0 */
} schedule;

/* The job's inputs are the program and its arguments. `input` is the descriptor for its standard
 * input. The profiles are whole, whatever --between says, and are not redacted yet. They are freed
 * with the job's pool; no file stays behind. */
recording record(job *self, const profiler *tool, const schedule *times, int input);

/* Tells the command that does the same, without the names of the temporary files. */
void announce_recording(const job *self, const profiler *tool);

/* A recorded profile with the job's filters applied. It has no file that a command could name. */
hpa_input recorded_input(job *self, const char *name, const hpa_profile *profile);

/* TMPDIR, or else /tmp. */
const char *temporary_directory(void);
