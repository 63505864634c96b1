/* Why a function of a diff changed: the line and the callers that changed most. */
#pragma once

#include "analysis/diff.h"

/* Returns a cause for each of `functions`, from one pass over the rows of both sides. That of an
 * unchanged function is what holds most. */
const hpa_site_cause **hpa_describe_changes(const hpa_diff *diff, const hpa_ids *functions);

/* The function that changed most in the direction of the total, and by more than noise; else
 * HPA_NONE. */
uint32_t hpa_main_change(const hpa_diff *diff);
