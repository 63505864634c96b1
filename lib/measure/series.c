#include "measure/series.h"

#include "model/in_use.h"
#include "readers/formats.h"

void hpa_require_timeline(hpa_pool *pool, const hpa_profile *profile)
{
    if (!profile->snapshots.count)
        hpa_fail(pool, HPA_UNSUPPORTED, "this %s profile has no timeline; record with %s%s",
                 profile->properties[HPA_PROPERTY_PROFILER],
                 hpa_profilers_recording(pool, HPA_SPACETIME),
                 hpa_is_dump(profile) ? ", or give several dumps of one process" : "");
}

hpa_snapshots hpa_series_of(hpa_pool *pool, const hpa_selection *selection)
{
    if (!selection->is_filtered)
        return selection->profile->snapshots;
    hpa_snapshots series = {0};
    HPA_EACH (snapshot, selection->profile->snapshots) {
        if (!snapshot->detailed)
            continue;
        hpa_snapshot part = *snapshot;
        part.heap = part.extra = part.stacks = 0;
        hpa_share_reader shares = hpa_read_shares(snapshot);
        while (hpa_next_share(&shares))
            part.heap += selection->row_of_record[shares.record] == HPA_NONE ? 0 : shares.bytes;
        HPA_PUSH(pool, series, part);
    }
    return series;
}

hpa_snapshots hpa_rss_series(hpa_pool *pool, const hpa_selection *selection)
{
    hpa_snapshots series = {0};
    HPA_EACH (snapshot, selection->profile->snapshots)
        if (snapshot->has_rss && !selection->is_filtered)
            HPA_PUSH(pool, series, (hpa_snapshot){.time = snapshot->time, .heap = snapshot->rss});
    return series;
}

/* The site of each record; HPA_NONE if the selection drops it. */
static hpa_symbol_id *sites_of_records(hpa_pool *pool, const hpa_selection *selection)
{
    hpa_symbol_id *sites = HPA_NEW(pool, hpa_symbol_id, selection->profile->records.count);
    for (size_t record = 0; record < selection->profile->records.count; record++) {
        uint32_t row = selection->row_of_record[record];
        sites[record] =
            row == HPA_NONE ? HPA_NONE : hpa_symbol_at(selection, &selection->rows.items[row], 0);
    }
    return sites;
}

hpa_bands hpa_bands_of(hpa_pool *pool, const hpa_selection *selection, hpa_ids sites)
{
    hpa_bands bands = {.sites = sites};
    hpa_snapshots series = hpa_series_of(pool, selection);
    HPA_EACH (snapshot, series)
        if (snapshot->detailed)
            HPA_PUSH(pool, bands.snapshots, *snapshot);
    bands.values = HPA_NEW(pool, uint64_t, bands.snapshots.count * (sites.count + 1));

    hpa_pool *scratch = hpa_pool_new(pool);
    const hpa_symbol_id *site_of = sites_of_records(scratch, selection);
    uint32_t *band_plus_one = HPA_NEW(scratch, uint32_t, selection->symbols.count);
    for (uint32_t band = 0; band < sites.count; band++)
        band_plus_one[sites.items[band]] = band + 1;
    uint64_t *values = bands.values;
    HPA_EACH (snapshot, bands.snapshots) {
        values[sites.count] = snapshot->heap;
        hpa_share_reader shares = hpa_read_shares(snapshot);
        while (hpa_next_share(&shares)) {
            hpa_symbol_id site = site_of[shares.record];
            if (site == HPA_NONE || !band_plus_one[site])
                continue;
            values[band_plus_one[site] - 1] += shares.bytes;
            values[sites.count] -= shares.bytes;
        }
        values += sites.count + 1;
    }
    hpa_pool_free(scratch);
    return bands;
}

static uint64_t *highest_of_each_site(hpa_pool *pool, const hpa_selection *selection)
{
    const hpa_symbol_id *site_of = sites_of_records(pool, selection);
    uint64_t *highest = HPA_NEW(pool, uint64_t, selection->symbols.count),
             *current = HPA_NEW(pool, uint64_t, selection->symbols.count);
    const hpa_snapshot **current_in = HPA_NEW(pool, const hpa_snapshot *, selection->symbols.count);
    HPA_EACH (snapshot, selection->profile->snapshots) {
        hpa_share_reader shares = hpa_read_shares(snapshot);
        while (hpa_next_share(&shares)) {
            hpa_symbol_id site = site_of[shares.record];
            if (site == HPA_NONE)
                continue;
            current[site] = (current_in[site] == snapshot ? current[site] : 0) + shares.bytes;
            current_in[site] = snapshot;
            highest[site] = HPA_MAX(highest[site], current[site]);
        }
    }
    return highest;
}

hpa_bands hpa_largest_bands(hpa_pool *pool, const hpa_selection *selection, size_t most,
                            double percent)
{
    hpa_pool *scratch = hpa_pool_new(pool);
    hpa_ranking ranking =
        hpa_rank(scratch, highest_of_each_site(scratch, selection), selection->symbols.count);
    hpa_snapshots series = hpa_series_of(pool, selection);
    const hpa_snapshot *peak = hpa_largest_snapshot(&series, false);
    hpa_ids sites = {0};
    HPA_EACH (site, ranking)
        if (sites.count < most && site->id != HPA_SYMBOL_THRESHOLD
            && hpa_reaches(site->value, peak->heap, percent))
            HPA_PUSH(pool, sites, site->id);
    hpa_bands bands = hpa_bands_of(pool, selection, sites);
    bands.other_sites = ranking.count - sites.count;
    hpa_pool_free(scratch);
    return bands;
}
