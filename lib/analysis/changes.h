/* Why a function of a diff changed: the line and the callers that changed most. */
#pragma once

#include "analysis/diff.h"

typedef struct {
    const hpa_changed_function *function;
    hpa_cause cause; /* of an unchanged function, what holds most */
} hpa_site_change;
typedef HPA_VEC(hpa_site_change) hpa_site_changes;

/* One pass over the rows of both sides, for the few functions that are shown. */
hpa_site_changes hpa_describe_changes(const hpa_diff *diff, const hpa_ids *functions);

/* The function that changed most in the direction of the total, and by more than noise; else
 * HPA_NONE. */
uint32_t hpa_main_change(const hpa_diff *diff);
