/* Which functions the blame table shows, and under which metrics. It is planned before the page is
 * written, because all other parts link to it. */
#pragma once

#include "report/page.h"

typedef struct {
    const hpa_breakdown *breakdown;
    hpa_blame blame, old_blame;
} hpa_blame_column;

typedef struct {
    hpa_blame_column columns[HPA_MOST_BREAKDOWNS];
    size_t column_count;
    hpa_ids candidates; /* every function that holds anything, in order of preference */
    double *shares;     /* by symbol: the largest of its shares under any metric */
} hpa_blame_plan;

hpa_blame_plan *hpa_plan_blame(const hpa_analyses *analyses);

/* Those that get an entry on this page, in the order of their entries. */
hpa_ids hpa_blamed_functions(const hpa_page *page, const hpa_blame_plan *plan);
