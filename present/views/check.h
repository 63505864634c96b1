/* Budgets and their verdicts. */
#pragma once

#include "analysis/verdict.h"
#include "views/change.h"

/* A budget, judged and put into words. */
typedef struct {
    const hpa_verdict *verdict;
    hpa_change_headline headline;
    const hpa_table *causes; /* the sites responsible; NULL unless the budget is exceeded by some */
} hpa_outcome;
typedef HPA_VEC(hpa_outcome) hpa_outcomes;

hpa_outcome hpa_outcome_of(hpa_pool *pool, const hpa_verdict *verdict, hpa_row_limits limits);
size_t hpa_count_results(const hpa_outcomes *outcomes, hpa_result result);

/* `input` names the program. */
hpa_document *hpa_check_view(const hpa_input *input, const hpa_outcomes *outcomes);
