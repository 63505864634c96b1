/* The recordings of two builds, for the commands that compare them. */
#pragma once

#include "job/option.h"
#include "views/diff.h"

// clang-format off
#define OPTION_BASELINES(field, flags) \
    {"baseline", 0, "FILE", HPA_OPTION_IS_PATH | HPA_OPTION_IS_READ | (flags), hpa_add_string, field, \
     "An earlier run to compare with, or a folder of them; repeatable"}
#define OPTION_FILES_ARE \
    {"files-are", 0, HPA_RELATION_NAMES, 0, NULL, 0, \
     "Say what several files of one build are: repeats of one command, unrelated runs, the processes of one run, or heap dumps of one process"}
// clang-format on

/* The regular files of a folder that are not hidden, sorted by name. */
hpa_strings files_in(hpa_pool *pool, const char *path);

/* The files that --baseline names: for a folder, those in it. Fails if the job's inputs look as if
 * the shell had made them of a wildcard after --baseline. */
hpa_strings baseline_files(job *self, const hpa_strings *given);

/* Appends inputs that have a path and a profile, but no selection yet. The dumps of one process
 * become one input, and so do the processes of one run. It says nothing of warnings. */
void read_runs(job *self, const hpa_strings *paths, hpa_runs *runs);

/* Selects the runs of all builds alike. `vet` may be NULL; it sees those at HPA_NEWER before any
 * warning about a pattern that matches nothing. */
void select_runs(job *self, hpa_runs *runs, size_t builds,
                 void (*vet)(hpa_pool *pool, const hpa_selections *runs));

/* A clause that says so, if the two are shown to be recordings of different programs; else NULL. */
const char *why_other_program(hpa_pool *pool, const hpa_input *old, const hpa_profile *newer);
