/* The contents of the report's sections. The page's study must be set. */
#pragma once

#include "analysis/findings.h"
#include "report/page.h"

/* The anchors of the sections that a page has, for links to them. */
typedef struct {
    const char *id, *label;
} hpa_destination;
typedef HPA_VEC(hpa_destination) hpa_destinations;

void hpa_write_overview(const hpa_page *page, const hpa_findings *findings,
                        const hpa_destinations *sections);
void hpa_write_top_sites(const hpa_page *page);

/* The first needs a snapshot in the study's series; the second needs no study. */
void hpa_write_timeline(const hpa_page *page);
void hpa_write_totals_chart(const hpa_page *page, const hpa_profile *profile, hpa_snapshots series);
void hpa_write_spacetime(const hpa_page *page);

void hpa_write_flames(const hpa_page *page);

/* A tree for each lens; `with_orders` adds those of DHAT's viewer that the profile allows. */
void hpa_write_trees(const hpa_page *page, bool with_orders);

/* ---- The blame table, which is planned first because all other parts link to it ---- */

typedef struct {
    const hpa_lens *lens;
    hpa_blame blame, old_blame;
} hpa_blame_column;

typedef struct {
    hpa_blame_column columns[HPA_MOST_LENSES];
    size_t column_count;
    hpa_ids candidates; /* every function that holds anything, the most deserving first */
    double *shares;     /* by symbol: the largest of its shares under any lens */
} hpa_blame_plan;

hpa_blame_plan *hpa_plan_blame(const hpa_study *study);

/* Those that get an entry on this page, in the order of their entries. */
hpa_ids hpa_blamed_functions(const hpa_page *page, const hpa_blame_plan *plan);

void hpa_write_blame(const hpa_page *page, const hpa_blame_plan *plan, hpa_ids functions);
