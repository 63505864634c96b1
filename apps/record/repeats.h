/* All the runs of one invocation of `run`, each with a profile that says what it covers. */
#pragma once

#include "record/recording.h"

typedef struct {
    recording recorded;
    hpa_profile *sum; /* of its processes; with only one, that one's own profile */
} whole_run;
typedef HPA_VEC(whole_run) whole_runs;

typedef struct {
    size_t repeats;
    bool ignores_children; /* the user chose a profiler that does not follow them */
    bool must_finish;      /* an interrupt is a failure, even if the program exits with 0 */
    double duration;       /* in seconds, or 0 for as long as the program runs */
    double interval;       /* the seconds between two calls of `keep_interim`, or 0 */
    void (*keep_interim)(job *task, whole_runs *so_far, void *context);
    void *context;
} run_plan;

/* Records the runs, or stops at one that fails, and sets the job's exit status for that. The
 * typical run comes first: the one that failed, or else the median by the usual metric. */
whole_runs record_runs(job *self, const profiler *tool, const run_plan *plan);

/* Runs are recorded whole, so that they can be stored whole. This applies --between to them. */
void narrow_runs(job *self, whole_runs *runs);
