/* Budgets and their verdicts. */
#pragma once

#include "api/check.h"
#include "views/change.h"
#include "views/review.h"

/* A budget, judged and put into words. */
typedef struct {
    const hpa_check_entry *entry;
    const hpa_measure *measure; /* formats its values */
    const hpa_blamed_program *program;
    bool is_step, is_unlike; /* as in hpa_checked_budget */
    const char *sentence;
    const char *slack;       /* a sentence, if the baseline has slack; else NULL */
    const hpa_table *causes; /* the sites responsible; NULL unless the budget is exceeded by some */
} hpa_outcome;
typedef HPA_VEC(hpa_outcome) hpa_outcomes;

hpa_outcome hpa_outcome_at(hpa_pool *pool, const hpa_check_result *check, size_t index,
                           hpa_row_limits limits);
size_t hpa_count_exceeded(const hpa_outcomes *outcomes);
size_t hpa_count_undecided(const hpa_outcomes *outcomes);

/* `input` names the program. */
hpa_document *hpa_check_view(const hpa_input *input, const hpa_outcomes *outcomes,
                             const hpa_review *review);
