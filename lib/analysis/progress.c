#include "analysis/progress.h"

#include "base/ratio.h"
#include "base/statistics.h"
#include "model/timeline.h"

#include <math.h>

/* An interval counts by its pace of allocation, as a multiple of the median pace. */
static const struct {
    double slowest; /* so that positions always rise */
    double fastest; /* so that a burst, such as a warm-up, does not become most of the run */
    double uneven;  /* the clock is uneven if it is ever off by this share of the run */
} PACE = {
    .slowest = 0.02,
    .fastest = 2,
    .uneven = 0.1,
};

/* Blocks per tick, in the interval that ends at `later`. */
static double pace_before(const hpa_snapshot *later)
{
    return hpa_ratio(later->allocated_blocks - later[-1].allocated_blocks,
                     later->time - later[-1].time);
}

/* The median of the intervals in which the program allocates at all. */
static double usual_pace(hpa_pool *pool, const hpa_snapshots *snapshots)
{
    double *paces = HPA_NEW(pool, double, snapshots->count);
    size_t count = 0;
    for (size_t i = 1; i < snapshots->count; i++)
        if (pace_before(&snapshots->items[i]) > 0)
            paces[count++] = pace_before(&snapshots->items[i]);
    return count ? hpa_median(paces, count) : 0;
}

const double *hpa_progress_of(hpa_pool *pool, const hpa_profile *profile,
                              const hpa_snapshots *snapshots)
{
    size_t last = snapshots->count - 1;
    double *times = HPA_NEW(pool, double, snapshots->count);
    bool counts_allocations = hpa_is_trace(profile) && hpa_seconds_per_unit(profile) > 0;
    for (size_t i = 0; i <= last; i++) {
        times[i] = (double)snapshots->items[i].time;
        counts_allocations = counts_allocations && snapshots->items[i].has_allocated;
    }
    double usual = counts_allocations ? usual_pace(pool, snapshots) : 0;
    if (usual <= 0)
        return times;
    double *work = HPA_NEW(pool, double, snapshots->count);
    for (size_t i = 1; i <= last; i++) {
        double pace = pace_before(&snapshots->items[i]) / usual;
        work[i] =
            work[i - 1] + (times[i] - times[i - 1]) * fmin(fmax(pace, PACE.slowest), PACE.fastest);
    }
    for (size_t i = 1; i < last; i++)
        if (fabs(work[i] / work[last] - (times[i] - *times) / (times[last] - *times)) > PACE.uneven)
            return work;
    return times;
}
