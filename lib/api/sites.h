/* The largest sites: the rows of the summary. */
#pragma once

#include "measure/cutoff.h"
#include "measure/selection_peak.h"

struct hpa_sites_result {
    hpa_pool *pool;
    const hpa_measure *measure;
    const hpa_selection_peak *own_peak; /* of a filtered selection; otherwise NULL */
    hpa_ranking all;
    HPA_VEC(hpa_site_entry) entries;
};

/* `all` are the measure's sites. */
hpa_sites_result *hpa_list_sites(const hpa_measure *measure, hpa_ranking all,
                                 hpa_row_limits limits);

/* Of the chosen measure, which by default is taken at the selection's own peak. */
hpa_sites_result *hpa_list_chosen_sites(hpa_pool *pool, const hpa_selection *selection,
                                        const hpa_measure_choice *choice, hpa_row_limits limits);
