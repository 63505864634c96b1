/*
 * The one rule of the gate. The judged value has a lower and an upper bound. A budget is exceeded
 * if the value is over the limit even at its lower bound, and kept if it is within the limit even
 * at its upper bound. Otherwise the recordings cannot tell, and the verdict is undecided.
 */
#pragma once

#include "analysis/across_runs.h"
#include "analysis/budget.h"
#include "analysis/diff.h"

typedef enum { HPA_KEPT, HPA_UNDECIDED, HPA_EXCEEDED } hpa_result;

/* What it takes to measure the other sites that exceed a budget for each site. */
typedef struct {
    const hpa_part *part;  /* all sites of the judged run */
    const uint32_t *sites; /* by symbol */
    hpa_ids exceeding;     /* those that exceed it in this run, the worst first */
} hpa_further_sites;

typedef struct {
    hpa_budget budget;
    hpa_result result;
    bool has_baseline;             /* one that compares in this metric */
    double values[HPA_SIDES];      /* what was judged: a median, or the value of one run */
    size_t judged_runs[HPA_SIDES]; /* that run, or HPA_MEDIAN_RUN */
    hpa_spread spreads[HPA_SIDES]; /* of the values of all runs */
    double limit;                  /* on the new value */
    hpa_range bounds;              /* of the new value; for a growth, given the baseline's */
    double noise;                  /* of the value or its growth: between runs, or by sampling */
    const char *basis;             /* as in a figure; may be NULL */

    /* What keeps the bounds apart. */
    uint32_t gaps;              /* a set of hpa_gap */
    uint32_t omissions;         /* a set of hpa_omission */
    double sampling_noise;      /* how much of the upper bound comes from sampling */
    double period;              /* the mean bytes between two samples */
    const hpa_build *unrelated; /* the build whose runs are not repeats, for HPA_GAP_RELATION */
    const hpa_profile *blind;   /* the run with memory outside its heap, for HPA_GAP_UNSEEN */
    const char *unlike;         /* why the two builds' recordings cannot be compared */

    /* For each judged run, the stacks that the budget is about. They have no `values` if it is
     * about none. */
    hpa_measures measures[HPA_SIDES];
    /* Of a budget for each site: the worst, NULL if that has no name, and the others over it. */
    const char *site;
    hpa_strings other_sites;
    hpa_further_sites further;
} hpa_verdict;

/* A budget, and the figures that it is about. */
typedef struct {
    hpa_pool *pool;
    const hpa_budget *budget;
    hpa_build builds[HPA_SIDES];    /* the old one has no runs unless it compares */
    hpa_figure *figures[HPA_SIDES]; /* one for each run */
    double *values;                 /* room for a number for each run */
    size_t tests;                   /* how many sets of figures are held to the budget */
} hpa_trial;

/* Fills in all of a verdict but its measures and sites. */
hpa_verdict hpa_decide(const hpa_trial *self);

/* How much a budget on growth allows on top of this old value. */
double hpa_allowed_growth(const hpa_budget *budget, double old);

/* Whether a kept budget's baseline lies so far above the new value that the budget leaves more than
 * twice the room that it would with a renewed baseline. */
bool hpa_has_slack(const hpa_verdict *verdict);
