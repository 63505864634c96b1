/* One figure for each row of a selection: what an analysis adds up and sorts by. */
#pragma once

#include "base/ratio.h"
#include "measure/spacetime.h"
#include "model/timeline.h"
#include "transform/selection.h"

typedef struct {
    hpa_pool *pool; /* holds the measure, and the result of every analysis of it */
    const hpa_selection *selection;
    hpa_metric metric;            /* HPA_NO_METRIC for a snapshot */
    const hpa_snapshot *snapshot; /* NULL for a metric */
    const char *name;
    hpa_dimension dimension;
    /* Spacetime can pass 64 bits, so it is counted in steps of this size. Otherwise 1. */
    double scale;
    uint64_t *values, total;
    uint64_t *blocks, total_blocks; /* NULL where blocks are not counted */
    bool *listed;                   /* whether a row is part of the picture, even at 0 */
} hpa_measure;

/* What the options ask for. A zeroed one is the profile's default metric. */
typedef struct {
    const char *metric;
    enum { HPA_BY_METRIC, HPA_AT_SNAPSHOT, HPA_AT_MOMENT } kind;
    uint64_t snapshot;
    hpa_moment moment;
    size_t moment_index; /* among those that the profile was read with */
} hpa_measure_choice;

/* Says which profiler records what is missing. */
void hpa_require_metric(hpa_pool *pool, const hpa_profile *profile, hpa_metric metric);

/* The first that a profile has of a set of metrics, in order of usefulness. */
hpa_metric hpa_preferred_metric(uint32_t set);

/* The same, but of a dump, what is in use comes first. */
hpa_metric hpa_default_metric(const hpa_profile *profile, uint32_t set);

hpa_measure hpa_measure_metric(hpa_pool *pool, const hpa_selection *selection, hpa_metric metric);
hpa_measure hpa_measure_snapshot(hpa_pool *pool, const hpa_selection *selection,
                                 const hpa_snapshot *snapshot);
hpa_measure hpa_measure_chosen(hpa_pool *pool, const hpa_selection *selection,
                               const hpa_measure_choice *choice);

/* The spacetime of the measure's selection. A measure of spacetime has summed it already. */
hpa_spacetime hpa_spacetime_under(const hpa_measure *measure);

/* Adds up one number for each row by the row's site. The sums are indexed by symbol. */
uint64_t *hpa_sum_by_site(hpa_pool *pool, const hpa_selection *selection, const uint64_t *by_row);

/* The symbols of the sites that hold anything, the largest first. */
hpa_ranking hpa_rank_sites(const hpa_measure *measure);

/* Gives back the memory of one of many measures. */
void hpa_measure_release(hpa_measure *measure);

/* The same test as DHAT's viewer makes. */
static inline bool hpa_reaches(uint64_t value, uint64_t total, double percent)
{
    return (double)value >= percent / 100 * (double)total;
}
