#include "analysis/findings_rss.h"

#include "base/statistics.h"
#include "measure/series.h"
#include "model/units.h"

#include <math.h>

/* The samples are cut into fifths. The first is warm-up, and the other four must each rise. */
enum { PARTS = 5, FEWEST_SAMPLES = 2 * PARTS };
/* When a rise of the RSS is an alarm. */
static const struct {
    double least_bytes;   /* of the rise */
    double least_share;   /* the same, as a share of the RSS after the warm-up */
    double least_step;    /* the share of the rise that each fifth must add */
    double per_heap_byte; /* a small block takes up to this many times its size in an allocator */
} RSS_ALARM = {
    .least_bytes = 1 << 20,
    .least_share = 0.1,
    .least_step = 0.05,
    .per_heap_byte = 4,
};

typedef struct {
    double rss, heap;    /* medians */
    double highest_heap; /* so far, since an allocator keeps the pages of a passing peak */
} part;

static void find_parts(hpa_pool *pool, const hpa_profile *profile, size_t samples, part *parts)
{
    double *rss = HPA_NEW(pool, double, samples), *heap = HPA_NEW(pool, double, samples);
    double highest = 0;
    size_t seen = 0, start = 0, index = 0;
    HPA_EACH (snapshot, profile->snapshots) {
        highest = fmax(highest, (double)snapshot->heap);
        if (!snapshot->has_rss)
            continue;
        rss[seen] = (double)snapshot->rss;
        heap[seen++] = (double)snapshot->heap;
        if (seen < samples * (index + 1) / PARTS)
            continue;
        parts[index++] = (part){hpa_median(rss + start, seen - start),
                                hpa_median(heap + start, seen - start), highest};
        start = seen;
    }
}

void hpa_find_rss_growth(hpa_finder *finder)
{
    hpa_pool *pool = finder->pool;
    size_t samples = hpa_rss_series(pool, finder->selection).count;
    if (samples < FEWEST_SAMPLES)
        return;
    part parts[PARTS] = {{0}};
    find_parts(pool, finder->profile, samples, parts);
    part first = parts[1], last = parts[PARTS - 1];
    double rise = last.rss - first.rss,
           heap_rise = fmax(last.heap - first.heap, last.highest_heap - first.highest_heap);
    /* While the RSS is within the heap, blocks that were allocated earlier are being touched. */
    if (rise < fmax(RSS_ALARM.least_bytes, RSS_ALARM.least_share * first.rss)
        || rise <= RSS_ALARM.per_heap_byte * heap_rise || last.rss - last.highest_heap < rise)
        return;
    for (size_t i = 2; i < PARTS; i++)
        if (parts[i].rss - parts[i - 1].rss < RSS_ALARM.least_step * rise)
            return;
    hpa_add_finding(
        finder, (hpa_finding){.code = "growing-rss", .command = "timeline", .is_urgent = true},
        "The RSS grows from %s to %s, and the heap does not account for it (%s to %s). Suspect "
        "mmap, fragmentation or an allocator that the profiler does not see; Massif's "
        "--pages-as-heap=yes finds the caller.",
        hpa_size(pool, first.rss), hpa_size(pool, last.rss), hpa_size(pool, first.heap),
        hpa_size(pool, last.heap));
}
