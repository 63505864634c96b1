/* Sites that rise together under one caller, as when each request leaves an entry, its key and its
 * value behind. They have one cause, so they get one finding. */
#pragma once

#include "analysis/growth.h"

typedef struct {
    hpa_symbol_id caller; /* the innermost function that they share; the root if there are none */
    HPA_VEC(const hpa_site_growth *) others;
} hpa_joint_rise;

/* The steady risers that rise together with `lead`. `rises` is from hpa_measure_steady_rise, and
 * `is_taken` marks, by symbol, the sites that belong to another finding. */
hpa_joint_rise hpa_joint_rise_of(const hpa_heap_growth *growth, const hpa_measure *rises,
                                 const hpa_site_growth *lead, const bool *is_taken);
