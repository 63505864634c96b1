/* What a selection folded beyond the fixed rules: wrappers, and frames without a name. */
#pragma once

#include "measure/measure.h"

typedef HPA_VEC(const hpa_wrapper *) hpa_wrapper_list;

/* The wrappers that were folded, those that pass on the most memory first. */
hpa_wrapper_list hpa_folded_wrappers(hpa_pool *pool, const hpa_selection *selection);

/* The innermost frame without a name that the row's site was charged for. NULL if there is none. */
const hpa_frame *hpa_folded_nameless_frame(const hpa_selection *selection, const hpa_row *row);
