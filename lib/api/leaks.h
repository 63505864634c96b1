/* What was still live at the end. */
#pragma once

#include "measure/cutoff.h"

struct hpa_leaks_result {
    hpa_pool *pool;
    HPA_VEC(hpa_leak_entry) entries;
    uint64_t total; /* of the metric that orders the entries */
};

/* Fails, and says which profiler would do, if the profile cannot tell leaks. */
void hpa_require_leaks(hpa_pool *pool, const hpa_profile *profile);

hpa_leaks_result *hpa_list_leaks(hpa_pool *pool, const hpa_selection *selection, bool is_by_stack,
                                 bool by_counts, hpa_cutoff cutoff);
