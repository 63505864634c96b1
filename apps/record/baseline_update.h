/* `run --update-baseline`: the recording becomes the baseline, but only if it is whole. */
#pragma once

#include "record/keeping.h"
#include "views/diff.h"

typedef struct {
    const char *path; /* of the hpz file; its repeats go beside it */
    hpa_runs old;     /* read, but not selected; empty for a first baseline */
    size_t repeats;   /* how many runs a folder holds now, or 0 */
} baseline_update;

/* Makes the baseline the job's output, and makes its folder. Fails unless `baselines` names one
 * hpz file, or a folder with the files of at most one recording. */
baseline_update plan_baseline_update(job *self, const hpa_strings *baselines);

/* Stores the runs, or else sets the job's exit status or fails, and leaves every file as it was. */
void update_baseline(job *self, const baseline_update *update, keeping *kept, whole_runs *runs);
