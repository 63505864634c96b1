/* Budgets and their verdicts. */
#pragma once

#include "analysis/budget.h"
#include "views/parts.h"

/* A budget, judged and put into words. */
typedef struct {
    const hpa_verdict *verdict;
    const char *message;
    const hpa_table *causes; /* the sites responsible; NULL if the budget holds */
} hpa_outcome;
typedef HPA_VEC(hpa_outcome) hpa_outcomes;

hpa_outcome hpa_outcome_of(const hpa_input *input, const hpa_verdict *verdict,
                           hpa_row_limits limits);
hpa_document *hpa_check_view(const hpa_input *input, const hpa_outcomes *outcomes);
void hpa_write_junit(hpa_output *output, const hpa_input *input, const hpa_outcomes *outcomes);
