/*
 * A figure of a part of a profile, and the range in which the recording shows the truth to lie.
 *
 * Two things are unknown. Incomplete stacks may or may not belong to the part, so the figure is
 * worked out without them and with them. And each of these two may itself be known only within a
 * range, as a peak between two snapshots is.
 */
#pragma once

#include "measure/measure.h"
#include "transform/own_peak.h"

typedef struct {
    double lower, upper; /* `upper` may be infinite */
} hpa_range;

/* What one site has in incomplete stacks. Those below a threshold count as one site. */
typedef struct {
    const char *site;
    double value;
} hpa_ambiguous_site;

typedef struct {
    double value;       /* of the stacks as they stand */
    hpa_range sure;     /* of those that are known to belong */
    hpa_range possible; /* of all that may */
    double variance;    /* from sampling */
    double period;      /* what one sample stands for at least; 0 if not sampled */
    double unsampled;   /* what sampling can hide beyond that, as it can of a rise */
    double precision;   /* the profiler does not vouch for a site's change up to this */
    uint32_t gaps;      /* the set of hpa_gap that keeps the bounds apart */
    uint32_t omissions; /* the set of hpa_omission behind HPA_GAP_NO_EVIDENCE */
    /* A peak of several processes is the sum of their peaks in all of the above. This is the least
     * and the most of that sum, as a share, that they can have held at one time. */
    hpa_range at_once;
    uint64_t processes; /* 0 unless it is such a peak */
    HPA_VEC(hpa_ambiguous_site) ambiguous_sites;
    bool is_of_whole_heap;
    hpa_measure measure; /* the stacks behind `value`; it has no `values` if there are none */
    const char *basis;   /* a sentence on how it was found, if that is not what one would assume */
} hpa_figure;

/* An exact figure that no stacks explain, in the unit of `measure`. */
hpa_figure hpa_plain_figure(hpa_measure measure, double value);

/* With `is_own_peak`, a peak metric is taken at the part's highest point, not the whole heap's. */
hpa_figure hpa_figure_of(hpa_pool *pool, const hpa_part *part, hpa_metric metric, bool is_own_peak);

/* The same for each site of the part, by symbol. The root stands for a site that holds nothing as
 * the stacks stand. Only the symbols of code have figures, and none has a measure. Apply the
 * profile's coverage to each before it is judged. */
hpa_figure *hpa_site_figures(hpa_pool *pool, const hpa_part *part, hpa_metric metric,
                             bool is_own_peak);

/* The part of one site. `sites` is by symbol. */
hpa_part hpa_site_part(hpa_pool *pool, const hpa_part *part, const uint32_t *sites, uint32_t site);

/* Notes every own peak that the above ask for in the part's profile, which has an event log. */
void hpa_remember_part_peaks(hpa_profile *profile, const hpa_part *part, bool of_each_site);

/* Widens a figure by what its profile does not cover. hpa_figure_of has done so. */
void hpa_apply_coverage(hpa_figure *figure, const hpa_profile *profile, hpa_metric metric);

/* For a peak of several processes, the figure of what they held at one time. Any other figure stays
 * as it is. */
hpa_figure hpa_held_at_once(hpa_figure figure);

static inline hpa_range hpa_bounds_of(const hpa_figure *figure)
{
    return (hpa_range){figure->sure.lower, figure->possible.upper};
}

/* The range of the change between two figures. Incomplete stacks that held the same on both sides
 * are taken to be the same stacks, so only their change counts. */
hpa_range hpa_growth_bounds(hpa_pool *pool, const hpa_figure *old, const hpa_figure *newer);
