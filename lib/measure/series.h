/* Memory over time: of the whole selection, and by allocation site. */
#pragma once

#include "measure/measure.h"

/* The profile's snapshots; for a filtered selection the detailed ones, with only the bytes it
 * keeps. */
hpa_snapshots hpa_series_of(hpa_pool *pool, const hpa_selection *selection);

/* The snapshots that have an RSS, with that as their `heap`, so that it can be drawn like one. None
 * for a filtered selection. */
hpa_snapshots hpa_rss_series(hpa_pool *pool, const hpa_selection *selection);

/* Says which profiler records a timeline. */
void hpa_require_timeline(hpa_pool *pool, const hpa_profile *profile);

/* The bytes that some sites hold in each detailed snapshot. */
typedef struct {
    hpa_snapshots snapshots; /* the detailed ones of the selection's series */
    hpa_ids sites;
    uint64_t *values;   /* for each snapshot: one for each site, then the rest of the heap */
    size_t other_sites; /* how many make up that rest; only hpa_largest_bands counts them */
} hpa_bands;

hpa_bands hpa_bands_of(hpa_pool *pool, const hpa_selection *selection, hpa_ids sites);

/* At most `most` sites, largest first, that each at some time hold `percent` of the peak. */
hpa_bands hpa_largest_bands(hpa_pool *pool, const hpa_selection *selection, size_t most,
                            double percent);

/* `band` may be the count of sites, for the rest. */
static inline uint64_t hpa_band_value(const hpa_bands *bands, size_t snapshot, size_t band)
{
    return bands->values[snapshot * (bands->sites.count + 1) + band];
}
