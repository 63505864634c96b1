/* Each metric of each site over a row of builds. It keeps no stacks, so builds are added one at a
 * time and then freed. */
#pragma once

#include "analysis/matching.h"

typedef struct {
    const char *name; /* of its file */
    hpa_labels labels;
    double totals[HPA_TREND_METRICS];
    double variances[HPA_TREND_METRICS]; /* of the totals, from sampling */
    double start_up[HPA_TREND_METRICS];  /* the part that library start-up has */
} hpa_build_totals;

/* A number for each build, stored only where it changes. */
typedef struct {
    hpa_buffer changes; /* varints: the builds since the change before, then the step */
    size_t build;
    uint64_t value, highest;
} hpa_sparse_series;

/* One function through all builds, whatever it is renamed to. */
typedef struct {
    const char *name, *shown; /* its latest: in full, and for people */
    hpa_sparse_series values[HPA_TREND_METRICS];
    hpa_sparse_series symbols; /* its id in each build's selection; the root where it is absent */
} hpa_followed_site;

typedef struct hpa_history {
    hpa_pool *pool;
    hpa_profile *units; /* empty, but with the builds' units and wording */
    /* Those that all builds have. One that a later build lacked is HPA_NO_METRIC. */
    hpa_metric metrics[HPA_TREND_METRICS];
    size_t metric_count;
    HPA_VEC(hpa_build_totals) builds;
    HPA_VEC(hpa_followed_site) sites;
    HPA_VEC(hpa_trend_rename) renamings;

    const char *chosen_metric;
    hpa_interner keys;
    hpa_ids site_of_key, site_of_symbol; /* the second is of the latest build */
} hpa_history;

/* `metric` is the one to follow, or NULL for the usual ones. */
hpa_history *hpa_history_new(hpa_pool *pool, const char *metric);

/* `previous` is the selection that was added before, or NULL for the first. Fails if the two have
 * no metric to compare. */
void hpa_add_build(hpa_history *history, const char *name, const hpa_selection *previous,
                   const hpa_selection *selection);

/* Fills `values`, which has room for every build. */
void hpa_unpack_series(const hpa_history *history, const hpa_sparse_series *series, double *values);

hpa_symbol_id hpa_symbol_in_build(const hpa_history *history, uint32_t site, size_t build);
