/* The steps and drifts in a history of builds, each with the site behind it. */
#pragma once

#include "analysis/change_points.h"
#include "analysis/history.h"
#include "measure/trend_result.h"

/* A change of less than `threshold` percent of the total does not count. */
hpa_trend hpa_trend_of(hpa_pool *pool, hpa_history *history, double threshold);

/* Finds the line and the callers. The selections are those of the build before the change and of
 * its last build, made as they were for the history; nothing of them is kept. */
void hpa_explain_change(const hpa_history *history, hpa_trend_change *change,
                        const hpa_selection *before, const hpa_selection *after);
