/* What to tell the user about a budget that cannot be judged, or that noise can break. */
#pragma once

#include "analysis/verdict.h"

/* Of an undecided verdict: the bounds, why they are apart, and how to record so that they meet. */
const char *hpa_why_undecided(hpa_pool *pool, const hpa_verdict *verdict);

/* NULL unless the budget is tighter than the noise; otherwise it names one that is not. */
const char *hpa_noise_warning(hpa_pool *pool, const hpa_verdict *verdict);

/* A figure in the verdict's unit. */
const char *hpa_verdict_amount(hpa_pool *pool, const hpa_verdict *verdict, double value);
