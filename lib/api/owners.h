/* The parts of a program that own its memory. */
#pragma once

#include "measure/measure.h"

struct hpa_owners_result {
    hpa_pool *pool;
    const hpa_measure *measure;
    HPA_VEC(hpa_owner_entry) entries;
};

/* In the measure's pool. */
hpa_owners_result *hpa_list_owners(const hpa_measure *measure);
