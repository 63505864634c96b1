/* Several profiles of one instant each, such as a service's heap dumps, as one timeline. */
#pragma once

#include "model/units.h"

typedef struct hpa_dump_series hpa_dump_series;

hpa_dump_series *hpa_dump_series_new(hpa_pool *pool, const hpa_limits *limits);

/* Whether a profile says what was live at one instant, and so can be a part of a series. */
bool hpa_is_one_instant(const hpa_profile *profile);

/* Keeps nothing that points into `dump`. Fails with HPA_UNSUPPORTED for a profile of a whole run,
 * or of another format or unit than the ones before. */
void hpa_dump_series_add(hpa_dump_series *series, const hpa_profile *dump, const char *name);

/* Divides the dumps into those of each process, numbered from 0 as they were added. A restart
 * begins a new list. Dumps that show no order of their own each get one, unless `assumes_series`.
 */
hpa_id_lists hpa_dump_series_processes(hpa_pool *pool, hpa_dump_series *series,
                                       bool assumes_series);

/* Call it after at least one dump. They are ordered by the first of these that all have: a clock, a
 * sequence number, bytes allocated so far, names that differ only in their numbers. Otherwise they
 * stay in the order given. The metrics are those of the last dump, and the peak is the largest.
 * Unless the caller knows that it `is_one_process`, dumps that show otherwise make it fail with
 * HPA_UNSUPPORTED. */
hpa_profile *hpa_dump_series_finish(hpa_dump_series *series, bool is_one_process);

/* True for joined dumps, even when they are read from hpz. */
static inline bool hpa_is_dump_series(const hpa_profile *profile)
{
    return profile->coverage.is_dump && profile->snapshots.count;
}
