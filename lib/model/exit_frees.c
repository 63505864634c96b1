#include "model/exit_frees.h"

#include "base/ratio.h"
#include "base/statistics.h"

/* Times are shares of the run. */
static const struct {
    size_t fewest_snapshots; /* with fewer, the usual size of the heap is not known */
    double low_heap;         /* the heap ends below this share of its median */
    double earliest_low;     /* and gets there no earlier than this */
    double earliest_fall;    /* the fall that leads there is followed back to this time */
    double falling;          /* while each heap is below this share of the one before */
} EXIT = {
    .fewest_snapshots = 4,
    .low_heap = 0.5,
    .earliest_low = 0.8,
    .earliest_fall = 0.6,
    .falling = 0.99,
};

static double share_of_time(const hpa_snapshots *all, size_t index)
{
    return hpa_ratio(all->items[index].time - all->items->time,
                     HPA_LAST(*all).time - all->items->time);
}

/* At the exit the heap falls to under half of its usual size, and does not stay there for long. */
size_t hpa_count_before_exit(hpa_pool *pool, const hpa_snapshots *snapshots)
{
    const hpa_snapshot *all = snapshots->items;
    size_t kept = snapshots->count;
    if (kept < EXIT.fewest_snapshots)
        return kept;
    double *heaps = hpa_resize(pool, NULL, kept, sizeof *heaps);
    for (size_t i = 0; i < kept; i++)
        heaps[i] = (double)all[i].heap;
    double low = hpa_median(heaps, kept) * EXIT.low_heap;
    hpa_release(heaps);
    while (kept && (double)all[kept - 1].heap < low)
        kept--;
    if (kept == snapshots->count || share_of_time(snapshots, kept) < EXIT.earliest_low)
        return snapshots->count;
    while (kept > 1 && share_of_time(snapshots, kept - 1) > EXIT.earliest_fall
           && (double)all[kept - 1].heap < EXIT.falling * (double)all[kept - 2].heap)
        kept--;
    return kept;
}

const hpa_snapshot *hpa_last_before_exit(hpa_pool *pool, const hpa_profile *profile)
{
    if (profile->coverage.ends_before_exit && hpa_is_span(profile))
        return NULL;
    hpa_pool *scratch = hpa_pool_new(pool);
    hpa_snapshots detailed = {0};
    hpa_ids indexes = {0};
    /* Of several snapshots at one time, the largest counts. */
    HPA_EACH (snapshot, profile->snapshots) {
        bool is_tied = detailed.count && HPA_LAST(detailed).time == snapshot->time;
        if (!snapshot->detailed || (is_tied && snapshot->heap <= HPA_LAST(detailed).heap))
            continue;
        indexes.count = detailed.count -= is_tied;
        HPA_PUSH(scratch, detailed, *snapshot);
        HPA_PUSH(scratch, indexes, (uint32_t)(snapshot - profile->snapshots.items));
    }
    size_t kept = hpa_count_before_exit(scratch, &detailed);
    const hpa_snapshot *last =
        kept && kept < indexes.count ? &profile->snapshots.items[indexes.items[kept - 1]] : NULL;
    hpa_pool_free(scratch);
    return last;
}
