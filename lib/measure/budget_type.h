/* A budget as the user wrote it. analysis/budget.h parses one, and says what it limits. */
#pragma once

#include "base/vec.h"

typedef struct {
    const char *text;    /* "max-growth peak-bytes=5%" */
    const char *name;    /* of a metric, or of one of the further kinds in budget.c */
    const char *pattern; /* NULL: the whole selection */
    bool is_per_site;    /* it holds for each site by itself */
    bool is_growth, is_percentage;
    bool is_step; /* a growth over the previous build, and not over the baseline */
    double percent;
    uint64_t amount; /* beside a percentage, the growth that is allowed in any case */
} hpa_budget;
typedef HPA_VEC(hpa_budget) hpa_budgets;
