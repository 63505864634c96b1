/*
 * Holds recordings to a budget, by one rule. The judged value has a lower and an upper bound. Over
 * the limit even at the lower, the budget is exceeded; within it at the upper, it is kept; and
 * otherwise the recording cannot tell.
 */
#pragma once

#include "analysis/budget.h"
#include "analysis/diff.h"

/* Recordings of one build. */
typedef HPA_VEC(const hpa_selection *) hpa_selections;

typedef enum { HPA_KEPT, HPA_UNDECIDED, HPA_EXCEEDED } hpa_result;

typedef struct {
    hpa_budget budget;
    hpa_result result;
    bool has_baseline;            /* one that compares in this metric */
    hpa_spread values[HPA_SIDES]; /* the medians are judged */
    double limit;                 /* on the new value */
    hpa_range bounds;             /* of the new value; for a growth, given the baseline's */
    double noise;                 /* of the value or its growth: between runs, or by sampling */
    uint32_t gaps;                /* the set of hpa_gap that keeps the bounds apart */
    const char *basis;            /* as in a figure; may be NULL */

    /* For each run, the stacks that the budget is about. Without `values` if it is about none. */
    hpa_measures measures[HPA_SIDES];
    /* Of a budget for each site: the worst, NULL if that has no name, and the others over it. */
    const char *site;
    hpa_strings other_sites;
} hpa_verdict;

/* `runs` has both sides, and the old one may be empty. Fails for a budget that makes no sense for
 * these recordings. */
hpa_verdict *hpa_judge(hpa_pool *pool, hpa_budget budget, const hpa_selections *runs);

/* Marks the selection's profile, if its events were kept, so that this budget can still be judged
 * exactly on an hpz file of it. */
void hpa_remember_own_peaks(const hpa_selection *selection, const hpa_budget *budget);

/* Fails if a filter of the selection matches no frame, or if they leave no stack. */
void hpa_require_working_filters(hpa_pool *pool, const hpa_selection *selection);

/* Whether a profile that should list allocations has none: the profiler missed the program. */
bool hpa_saw_no_allocation(const hpa_profile *profile);
