/* Live bytes integrated over time, by trapezoids between snapshots. */
#pragma once

#include "transform/selection.h"

/* In bytes times the profile's time unit. A filtered selection has no overhead and no stacks. */
typedef struct {
    double heap, extra, stacks;
    double duration;
} hpa_spacetime;

hpa_spacetime hpa_whole_spacetime(const hpa_profile *profile);

/* For a filtered selection, this reads the stacks of every detailed snapshot. */
hpa_spacetime hpa_spacetime_of(hpa_pool *pool, const hpa_selection *selection);

/* Spacetime can pass 64 bits, so its parts are counted in steps of `scale`. */
typedef struct {
    uint64_t total;
    double scale;
} hpa_spacetime_steps;

/* Fills `values`, which has a zero for each row of the selection. */
hpa_spacetime_steps hpa_spread_spacetime(hpa_pool *pool, const hpa_selection *selection,
                                         uint64_t *values);
