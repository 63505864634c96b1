/* The views of more than one measure. */
#pragma once

#include "analysis/budget.h"
#include "views/views.h"

/* The two scenes are one for a diff between two moments of a run. */
hpa_document *hpa_diff_view(const hpa_scene *old, const hpa_scene *newer);

/* A budget, judged and put into words. */
typedef struct {
    const hpa_verdict *verdict;
    const char *message;
    const hpa_table *causes; /* the sites responsible; NULL if the budget holds */
} hpa_outcome;
typedef HPA_VEC(hpa_outcome) hpa_outcomes;

hpa_outcome hpa_outcome_of(const hpa_scene *scene, const hpa_verdict *verdict);
hpa_document *hpa_check_view(const hpa_scene *scene, const hpa_outcomes *outcomes);
void hpa_write_junit(hpa_output *output, const hpa_scene *scene, const hpa_outcomes *outcomes);
