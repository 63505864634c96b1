/* Live bytes integrated over time, by trapezoids between snapshots. */
#pragma once

#include "analysis/measure.h"

/* In bytes times the profile's time unit. A filtered selection has no overhead and no stacks. */
typedef struct {
    double heap, extra, stacks;
    double duration;
} hpa_spacetime;

hpa_spacetime hpa_spacetime_of(hpa_pool *pool, const hpa_selection *selection);

/* Fills a measure's values, total and scale. */
void hpa_spread_spacetime(hpa_measure *measure);
