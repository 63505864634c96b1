/*
 * Groups the profiles of one build by what they show. The dumps of one process become one profile
 * with a timeline, and the processes of one run become their sum. What is left are runs, and the
 * set says how those are related. Whatever the files do not show stays unknown.
 */
#pragma once

#include "transform/relation.h"

typedef struct {
    const hpa_profile *profile; /* one of the inputs, or `combined` */
    hpa_profile *combined;      /* NULL unless it was made of several inputs */
    hpa_ids inputs;             /* their places in the list that was given */
} hpa_grouped_run;

typedef struct {
    HPA_VEC(hpa_grouped_run) runs;
    /* A single run counts as HPA_REPEATS. It is HPA_PROCESSES only where their timelines had to be
     * kept apart, and never HPA_DUMPS. */
    hpa_input_relation relation;
    const char *reason; /* why they are not repeats, as a clause; otherwise NULL */
} hpa_run_set;

/* `declared` is what the user says that the files are, if anything. With `needs_timeline`,
 * processes are not added up, since a sum has no timeline, and dumps that show nothing to the
 * contrary are taken to be of one process. The profiles that it makes belong to `pool`. */
hpa_run_set hpa_group_profiles(hpa_pool *pool, hpa_profiles inputs, hpa_input_relation declared,
                               bool needs_timeline);
