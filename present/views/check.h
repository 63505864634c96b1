/* Budgets and their verdicts. */
#pragma once

#include "api/check.h"
#include "views/change.h"

/* A budget, judged and put into words. */
typedef struct {
    const hpa_check_entry *entry;
    const hpa_measure *measure; /* formats its values */
    const char *sentence;
    const hpa_table *causes; /* the sites responsible; NULL unless the budget is exceeded by some */
} hpa_outcome;
typedef HPA_VEC(hpa_outcome) hpa_outcomes;

hpa_outcome hpa_outcome_at(hpa_pool *pool, const hpa_check_result *check, size_t index,
                           hpa_row_limits limits);
size_t hpa_count_exceeded(const hpa_outcomes *outcomes);
size_t hpa_count_undecided(const hpa_outcomes *outcomes);

/* `input` names the program. */
hpa_document *hpa_check_view(const hpa_input *input, const hpa_outcomes *outcomes);

/* The fuzzer still judges budgets itself, and finds the gate and the trend through this file. */
#include "analysis/trend.h"
#include "analysis/verdict.h"
hpa_check_result *hpa_check_of_verdict(hpa_pool *pool, const hpa_verdict *verdict);
#define hpa_outcome_of(pool, verdict, limits)                                                      \
    hpa_outcome_at(pool, hpa_check_of_verdict(pool, verdict), 0, limits)
#define hpa_judge(pool, budget, builds, is_heap_only)                                              \
    hpa_judge(pool, budget, builds, &(hpa_matchings){pool, {0}}, is_heap_only)
