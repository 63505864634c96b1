/* Which functions the blame table shows, and under which metrics. It is planned before the page is
 * written, because all other parts link to it. */
#pragma once

#include "report/page.h"
#include "views/blame_rows.h"

_Static_assert((int)HPA_MOST_BREAKDOWNS <= HPA_MOST_BLAME_COLUMNS, "each metric needs a column");

typedef struct {
    /* By column. `old_blames` has those of the baseline, where the breakdown has a diff. */
    const hpa_breakdown *breakdowns[HPA_MOST_BLAME_COLUMNS];
    const hpa_blame_result *blames[HPA_MOST_BLAME_COLUMNS], *old_blames[HPA_MOST_BLAME_COLUMNS];
    size_t column_count;
    hpa_ids candidates; /* every function that holds anything, in order of preference */
    double *shares;     /* by symbol: the largest of its shares under any metric */
} hpa_blame_plan;

hpa_blame_plan *hpa_plan_blame(const hpa_analyses *analyses);

/* Those that get an entry on this page, in the order of their entries. */
hpa_ids hpa_blamed_functions(const hpa_page *page, const hpa_blame_plan *plan);
