/* The steps and drifts in a history of builds, each with the site behind it. */
#pragma once

#include "analysis/cause.h"
#include "analysis/change_points.h"
#include "analysis/history.h"

typedef struct {
    size_t metric;   /* an index into the history's */
    hpa_shift shift; /* of the metric's total */
    double before;   /* the total's level before it */
    uint32_t site;   /* the one with most of it; HPA_NONE if there is none */
    double site_size;
    hpa_ids other_sites; /* that changed with it, the largest first */

    /* Set by hpa_explain_change. The names are those that the site had at the time. */
    const char *name, *shown;
    hpa_cause cause;
} hpa_trend_change;

typedef struct {
    const hpa_history *history;
    double threshold;                          /* in percent of the total */
    double *totals[HPA_MOST_FOLLOWED_METRICS]; /* by build; NULL for a metric that was dropped */
    double noise[HPA_MOST_FOLLOWED_METRICS];   /* the totals' standard deviation */
    HPA_VEC(hpa_trend_change) changes;         /* by their first build, then by metric */
} hpa_trend;

/* With fewer builds, noise cannot be told from a change. */
enum { HPA_FEWEST_BUILDS_FOR_NOISE = 6 };

/* A change of less than `threshold` percent of the total does not count. */
hpa_trend hpa_trend_of(hpa_pool *pool, const hpa_history *history, double threshold);

/* Finds the line and the callers. The selections are those of the build before the change and of
 * its last build, made as they were for the history; nothing of them is kept. */
void hpa_explain_change(const hpa_history *history, hpa_trend_change *change,
                        const hpa_selection *before, const hpa_selection *after);
