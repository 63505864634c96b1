/* A part of a run as a profile of its own, so that every view and writer can show it. */
#pragma once

#include "model/timeline.h"

typedef struct {
    hpa_moment from, to;
    const char *text; /* as the user wrote it */
} hpa_span;

/*
 * Makes `profile` that of the span: its totals are what was allocated in it, its peak is the span's
 * own, its end is what is live at `to`, and it gains the surviving bytes. Times stay those of the
 * run. With an event log it is exact to the tick. Otherwise the ends move to the nearest detailed
 * snapshots, and the profile's remark says so. Fails for a span that is outside the run or
 * reversed.
 */
void hpa_narrow_to_span(hpa_pool *pool, hpa_profile *profile, hpa_span span);

/* Takes the profile's `moments` anew from its event log, if it has one: a share of the run or its
 * peak is not known until all of it has been read. */
void hpa_take_moments(hpa_pool *pool, hpa_profile *profile, const hpa_moment *moments,
                      size_t count);
