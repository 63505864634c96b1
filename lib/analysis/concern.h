/* Which of several comparisons a reviewer should see first. */
#pragma once

#include "analysis/diff.h"

/* 0 if nothing changed by more than noise. A fall gets less than 1, and so does a rise that is too
 * small to act on. A rise that matters gets more than 1, and a larger one more. */
double hpa_concern_of(const hpa_diff *diff);

/* The site that rose most, by more than noise; else HPA_NONE. */
uint32_t hpa_largest_rise(const hpa_diff *diff);
