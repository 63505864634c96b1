/* All the runs of one invocation of `run`, each with a profile that says what it covers. */
#pragma once

#include "record/recording.h"

typedef struct {
    recording recorded;
    hpa_profile *sum; /* of its processes; with only one, that one's own profile */
} whole_run;
typedef HPA_VEC(whole_run) whole_runs;

/* Records `count` runs, or stops at one that fails, and sets the job's exit status for that. The
 * typical run comes first: the one that failed, or else the median by the usual metric.
 * `ignores_children`: the user chose a profiler that does not follow them. */
whole_runs record_runs(job *self, const profiler *tool, size_t count, bool ignores_children);

/* Runs are recorded whole, so that they can be stored whole. This applies --between to them. */
void narrow_runs(job *self, whole_runs *runs);
