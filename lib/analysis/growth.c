#include "analysis/growth.h"

enum { FEWEST_SNAPSHOTS = 4 };
static const double STEADY_PACE = 0.6, LEVEL_PACE = 0.05;
static const double SHORTEST_SHARE_OF_RUN = 0.4, EARLIEST_PEAK = 0.75;

static double value_at(const hpa_bands *bands, size_t band, double time)
{
    const hpa_snapshot *all = bands->snapshots.items;
    size_t after = 1;
    while (after + 1 < bands->snapshots.count && (double)all[after].time < time)
        after++;
    double span = (double)(all[after].time - all[after - 1].time),
           low = (double)hpa_band_value(bands, after - 1, band);
    return span > 0 ? low
                          + ((double)hpa_band_value(bands, after, band) - low)
                                * (time - (double)all[after - 1].time) / span
                    : low;
}

hpa_growth hpa_growth_of(const hpa_bands *bands, size_t band)
{
    if (bands->snapshots.count < FEWEST_SNAPSHOTS)
        return (hpa_growth){0};
    const hpa_snapshot *all = bands->snapshots.items;
    size_t peak = (size_t)(hpa_largest_snapshot(&bands->snapshots, true) - all), first = 0,
           rises = 0, falls = 0;
    while (first < peak && !hpa_band_value(bands, first, band))
        first++;
    for (size_t i = first; i < peak; i++) {
        rises += hpa_band_value(bands, i + 1, band) > hpa_band_value(bands, i, band);
        falls += hpa_band_value(bands, i + 1, band) < hpa_band_value(bands, i, band);
    }
    hpa_growth growth = {.snapshots = peak - first + 1,
                         .first = hpa_band_value(bands, first, band),
                         .last = hpa_band_value(bands, peak, band)};
    double start = (double)all[first].time, end = (double)all[peak].time,
           run = (double)HPA_LAST(bands->snapshots).time;
    bool is_steady = rises + 1 >= FEWEST_SNAPSHOTS && rises * 3 >= peak - first
                     && falls * 5 <= rises && growth.last / 3 * 2 >= growth.first;
    if (!is_steady || end <= start || end - start < run * SHORTEST_SHARE_OF_RUN
        || end < run * EARLIEST_PEAK)
        return growth;

    double third = (end - start) / 3;
    double early = value_at(bands, band, start + third) - (double)growth.first,
           late = (double)growth.last - value_at(bands, band, end - third);
    growth.late_pace = early > 0 ? late / early : late > 0;
    growth.trend = growth.late_pace >= STEADY_PACE  ? HPA_GROWING
                   : growth.late_pace >= LEVEL_PACE ? HPA_SLOWING
                                                    : HPA_NOT_GROWING;
    return growth;
}
