/* The rows of the growth table. */
#pragma once

#include "api/findings.h"
#include "measure/cutoff.h"

struct hpa_growth_result {
    hpa_pool *pool;
    const hpa_selection *selection;
    hpa_snapshots snapshots; /* those that were judged, for drawing curves */
    size_t spanned;          /* how many the profile has from the first of those to the last */
    hpa_growth_run run;
    HPA_VEC(hpa_growth_entry) entries;
    hpa_findings findings;
};

/* Fails, saying how to record, for a profile with too few snapshots. */
hpa_growth_result *hpa_list_growth(hpa_pool *pool, const hpa_selection *selection,
                                   hpa_row_limits limits);

/* Only the steady risers, and the sites that findings of growth name. NULL if there are none. */
hpa_growth_result *hpa_list_rising_sites(hpa_pool *pool, const hpa_selection *selection,
                                         const hpa_findings *findings, hpa_row_limits limits);
