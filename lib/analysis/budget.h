/* Holds a profile to budgets. Whatever would let one pass by accident is an error. */
#pragma once

#include "analysis/diff.h"

typedef struct {
    const char *text; /* as the user wrote it */
    hpa_metric metric;
    const char *pattern; /* NULL: the whole profile */
    bool is_growth, is_percentage;
    uint64_t amount;
    double percent;
} hpa_budget;

/* "METRIC[:PATTERN]=SIZE", and for a growth also "...=PCT%". */
hpa_budget hpa_parse_budget(hpa_pool *pool, const char *text, bool is_growth);

typedef struct {
    hpa_budget budget;
    bool is_exceeded;
    bool has_baseline;               /* one that compares in this metric */
    hpa_measure measures[HPA_SIDES]; /* of the stacks that the budget is about */
    double limit;                    /* on the new value */
} hpa_verdict;

/* `baseline` may be NULL. */
hpa_verdict *hpa_judge(hpa_pool *pool, hpa_budget budget, const hpa_selection *selection,
                       const hpa_selection *baseline);

/* Fails if a filter of the selection matches no frame, or if they leave no stack. */
void hpa_require_working_filters(hpa_pool *pool, const hpa_selection *selection);
