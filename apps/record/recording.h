/* One run of a program under a profiler. */
#pragma once

#include "job/job.h"
#include "record/profiler.h"

typedef struct {
    const char *name; /* "process 812" */
    uint64_t id;
    const hpa_profile *profile;
} recorded_process;

typedef struct {
    HPA_VEC(recorded_process) processes; /* the program's own first; at least one */
    const char *failure; /* why the run is not whole, or NULL: "./app exited with 3" */
    bool was_interrupted;
    bool missed_children; /* the program had some, and the profiler does not follow them */
} recording;

/* The job's inputs are the program and its arguments. The profiles are freed with the job's pool;
 * no file stays behind. */
recording record(job *self, const profiler *tool, const char *program_path);

/* The command that does the same, without the names of the temporary files. */
const char *recording_command(const job *self, const profiler *tool);
