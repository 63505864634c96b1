/* What each site allocates, by size class. */
#pragma once

#include "measure/cutoff.h"

struct hpa_sizes_result {
    hpa_pool *pool;
    HPA_VEC(hpa_size_entry) entries;
};

hpa_sizes_result *hpa_list_sizes(hpa_pool *pool, const hpa_selection *selection, hpa_metric order,
                                 hpa_cutoff cutoff);
