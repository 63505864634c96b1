/* The result of a trend: the public entries, which analysis/trend.h fills in and the views read. */
#pragma once

#include "model/profile.h"

struct hpa_history;

/* With fewer builds, noise cannot be told from a change. */
enum { HPA_FEWEST_BUILDS_FOR_NOISE = 6 };

typedef struct hpa_trend_result {
    hpa_pool *pool;
    struct hpa_history *history;
    bool is_finished;
    double threshold;         /* in percent of the total */
    const hpa_profile *units; /* has no records, only the builds' units and wording */
    bool has_chosen_metric;
    hpa_dimension dimensions[HPA_TREND_METRICS];
    bool has_flips[HPA_TREND_METRICS];             /* flips between levels were taken for noise */
    const char *flipping_sites[HPA_TREND_METRICS]; /* the first such site, or NULL */

    HPA_VEC(hpa_trend_metric) metrics;
    HPA_VEC(hpa_trend_build) builds;
    HPA_VEC(hpa_trend_site) sites;
    HPA_VEC(hpa_trend_rename) renames;
    HPA_VEC(hpa_trend_change) changes;
} hpa_trend;
