/* Several profiles of one instant each, such as a service's heap dumps, as one timeline. */
#pragma once

#include "model/profile.h"

/* The time unit of a series whose dumps carry no clock. */
#define HPA_UNIT_DUMPS "dumps"

typedef struct hpa_dump_series hpa_dump_series;

hpa_dump_series *hpa_dump_series_new(hpa_pool *pool, const hpa_limits *limits);

/* Keeps nothing that points into `dump`. Fails with HPA_UNSUPPORTED for a profile of a whole run,
 * or of another process, format or unit than the ones before. */
void hpa_dump_series_add(hpa_dump_series *series, const hpa_profile *dump, const char *name);

/* After at least one dump. They are ordered by the first of these that all have: a clock, a
 * sequence number, bytes allocated so far, names that differ only in their numbers. Otherwise they
 * stay in the order given. The metrics are those of the last dump, and the peak is the largest. */
hpa_profile *hpa_dump_series_finish(hpa_dump_series *series);

/* Also after the series was stored as hpz. */
static inline bool hpa_is_dump_series(const hpa_profile *profile)
{
    return profile->coverage.is_dump && profile->snapshots.count;
}
