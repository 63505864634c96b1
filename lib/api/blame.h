/* Every function that holds anything, with its callers and callees. */
#pragma once

#include "analysis/blame.h"
#include "api/entries.h"

struct hpa_blame_result {
    hpa_blame blame;                                /* its measure's pool holds the result */
    const double *self_variances, *total_variances; /* by symbol; NULL if the figures are exact */
    HPA_VEC(hpa_blame_entry) entries;
};

hpa_blame_result *hpa_list_blame(const hpa_measure *measure, bool by_name);
