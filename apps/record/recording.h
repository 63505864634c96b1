/* One run of a program under a profiler. */
#pragma once

#include "job/job.h"
#include "record/recorded.h"
#include "record/profiler.h"

/* The job's inputs are the program and its arguments. `input` is the descriptor for its standard
 * input. The profiles are whole, whatever --between says, and are not redacted yet. They are freed
 * with the job's pool; no file stays behind. */
recording record(job *self, const profiler *tool, int input);

/* Tells the command that does the same, without the names of the temporary files. */
void announce_recording(const job *self, const profiler *tool);

/* A recorded profile with the job's filters applied. It has no file that a command could name. */
hpa_input recorded_input(job *self, const char *name, const hpa_profile *profile);

/* TMPDIR, or else /tmp. */
const char *temporary_directory(void);
