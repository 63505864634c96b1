/* One figure that stands for several runs of a build. How it is found depends on their relation. */
#pragma once

#include "analysis/bounds.h"
#include "measure/sides.h"
#include "transform/relation.h"

/* The recordings of one build: the baseline, or the new one. */
typedef struct {
    hpa_selections runs;
    hpa_input_relation relation;
    const char *reason; /* why they are not repeats; see transform/relation.h */
} hpa_build;

/* Whether the runs may be the processes of one run, so that only their sum bounds it. */
static inline bool hpa_may_add_up(const hpa_build *build)
{
    return build->relation == HPA_RELATION_UNKNOWN || build->relation == HPA_PROCESSES;
}

/* Stands for a run where a figure is the median of all. */
#define HPA_MEDIAN_RUN SIZE_MAX

typedef struct {
    hpa_figure figure;
    size_t run; /* the one whose value it has, or HPA_MEDIAN_RUN */
} hpa_build_figure;

/* In each function, `figures` has one for each run, and `values` has room for as many numbers. */
hpa_spread hpa_spread_of_figures(const hpa_build *build, const hpa_figure *figures, double *values);

/* For a growth. Repeats have the median of each number. Other runs have bounds that hold for any
 * one of them, and for their sum if they may add up. Their value is the highest or the lowest. */
hpa_build_figure hpa_figure_across_runs(const hpa_build *build, const hpa_figure *figures,
                                        double *values, bool takes_highest);
