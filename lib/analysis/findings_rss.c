#include "analysis/findings_rss.h"

#include "analysis/rss.h"
#include "analysis/rss_advice.h"
#include "base/statistics.h"
#include "measure/series.h"
#include "model/units.h"

#include <math.h>

static const char *const CAUSES[HPA_UNSEEN_CAUSES] = {
    [HPA_UNSEEN_MAPPINGS] =
        "probably takes it from mmap, directly or through its own allocator or runtime",
    [HPA_UNSEEN_STATIC] =
        "is a static binary; link it dynamically so that its malloc can be recorded",
    [HPA_UNSEEN_GO] = "is a Go program; a profile from runtime/pprof shows Go's own heap",
    [HPA_UNSEEN_NODE] = "is Node, which keeps JavaScript objects in a heap of its own",
    [HPA_UNSEEN_JAVA] = "is Java, which keeps its objects in a heap of its own",
    [HPA_UNSEEN_PYTHON] = "is Python; set PYTHONMALLOC=malloc to record its small objects too",
};

static uint64_t heap_peak(const hpa_profile *profile)
{
    return HPA_MAX(profile->totals[HPA_PEAK_BYTES], profile->totals[HPA_END_BYTES]);
}

static bool is_mostly_unseen(const hpa_profile *profile)
{
    uint64_t unseen = profile->coverage.unseen_bytes;
    return unseen != HPA_UNKNOWN_AMOUNT && unseen > heap_peak(profile);
}

/* Every process has code and libraries, so files do not count here. */
static bool has_large_gap(const hpa_survey *survey)
{
    enum { LEAST_BYTES = 16 << 20 };
    uint64_t gap = hpa_survey_gap(survey) - survey->parts[HPA_RSS_FILES] - survey->untold;
    HPA_EACH (holder, survey->holders)
        gap += hpa_same(holder->name, HPA_HUGE_PAGES_HOLDER) ? holder->bytes : 0;
    return !survey->is_lower_bound && !survey->is_partial && gap >= LEAST_BYTES
           && gap >= hpa_survey_total(survey) / 2;
}

/* A program that frees its data at the end leaves a large gap too, but only for a moment. So a gap
 * that the heap's fall has only just opened counts only if a later survey still shows it. */
static bool is_gap_of_note(const hpa_profile *profile, const hpa_survey *survey)
{
    enum { SHORTEST_MS = 200, SHARE_OF_RUN = 50 };
    if (!has_large_gap(survey))
        return false;
    uint64_t lasting = HPA_MAX(hpa_end_time(profile) / SHARE_OF_RUN, (uint64_t)SHORTEST_MS),
             recent_heap = 0;
    HPA_EACH (later, profile->surveys)
        if (later->process == survey->process && later->time > survey->time
            && later->time - survey->time >= lasting && has_large_gap(later))
            return true;
    HPA_EACH (snapshot, profile->snapshots)
        if (snapshot->time <= survey->time && survey->time - snapshot->time < lasting)
            recent_heap = HPA_MAX(recent_heap, snapshot->heap);
    return recent_heap - HPA_MIN(recent_heap, survey->heap) < hpa_survey_gap(survey) / 2;
}

static bool find_rss_gap(hpa_finder *finder, bool is_in_runtime)
{
    const hpa_survey *widest = hpa_widest_survey(&finder->profile->surveys);
    if (finder->selection->is_filtered || !widest || !is_gap_of_note(finder->profile, widest))
        return false;
    const hpa_rss_result *rss = hpa_explain_rss(finder->pool, finder->selection,
                                                &(hpa_measure_choice){0}, (hpa_row_limits){0});
    hpa_findings advice = hpa_rss_advice(rss);
    hpa_finding finding = advice.count ? advice.items[0] : (hpa_finding){0};
    /* A runtime's mappings are its own heap, which the program cannot unmap. */
    if (is_in_runtime && hpa_same(finding.code, "mapped-pages"))
        return false;
    finding.code = "rss-gap";
    finding.command = "rss";
    finding.is_urgent = true;
    hpa_add_finding(finder, finding, "At one point, only %s of an RSS of %s is live heap.%s%s",
                    hpa_size(finder->pool, (double)widest->parts[HPA_RSS_LIVE]),
                    hpa_size(finder->pool, (double)hpa_survey_total(widest)),
                    advice.count ? " " : "", advice.count ? finding.message : "");
    return true;
}

void hpa_find_unseen_memory(hpa_finder *finder, bool is_in_runtime)
{
    const hpa_profile *profile = finder->profile;
    /* A survey knows better than a guess at mmap, but it does not know a language's runtime. */
    if ((find_rss_gap(finder, is_in_runtime)
         && profile->coverage.unseen_cause == HPA_UNSEEN_MAPPINGS)
        || !is_mostly_unseen(profile))
        return;
    const hpa_coverage *coverage = &profile->coverage;
    hpa_add_finding(finder, (hpa_finding){.code = "outside-heap", .is_urgent = true},
                    "Most of the memory lies outside the recorded heap: about %s, against a heap "
                    "peak of %s. %s %s.",
                    hpa_size(finder->pool, (double)coverage->unseen_bytes),
                    hpa_size(finder->pool, (double)heap_peak(profile)),
                    coverage->unseen_program ? coverage->unseen_program : "The program",
                    CAUSES[coverage->unseen_cause]);
}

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

/* A runtime spends its first seconds on loading code, most of which goes into its own heap. So
 * its RSS then grows far faster than malloc's heap, and that says nothing of a leak. */
static const double SHORTEST_RUNTIME_SECONDS = 10;

typedef struct {
    double rss, heap; /* medians */
    /* Both so far. An allocator keeps the pages of a passing peak of the heap. */
    double highest_rss, highest_heap;
} part;

static void find_parts(hpa_pool *pool, const hpa_profile *profile, size_t samples, part *parts)
{
    double *rss = HPA_NEW(pool, double, samples), *heap = HPA_NEW(pool, double, samples);
    double highest_rss = 0, highest_heap = 0;
    size_t seen = 0, start = 0, index = 0;
    HPA_EACH (snapshot, profile->snapshots) {
        highest_heap = fmax(highest_heap, (double)snapshot->heap);
        if (!snapshot->has_rss)
            continue;
        highest_rss = fmax(highest_rss, (double)snapshot->rss);
        rss[seen] = (double)snapshot->rss;
        heap[seen++] = (double)snapshot->heap;
        if (seen < samples * (index + 1) / PARTS)
            continue;
        parts[index++] = (part){hpa_median(rss + start, seen - start),
                                hpa_median(heap + start, seen - start), highest_rss, highest_heap};
        start = seen;
    }
}

/* The medians also rise where the RSS levels off at about three quarters of the run. */
static bool has_stopped(const part *parts, double rise)
{
    return parts[PARTS - 1].highest_rss - parts[PARTS - 2].highest_rss
           < RSS_ALARM.least_step * rise;
}

void hpa_find_rss_growth(hpa_finder *finder, bool is_in_runtime)
{
    hpa_pool *pool = finder->pool;
    const hpa_profile *profile = finder->profile;
    size_t samples = hpa_rss_series(pool, finder->selection).count;
    double seconds = (double)hpa_end_time(profile) * hpa_seconds_per_unit(profile);
    if (samples < FEWEST_SAMPLES || (is_in_runtime && seconds < SHORTEST_RUNTIME_SECONDS))
        return;
    part parts[PARTS] = {{0}};
    find_parts(pool, profile, samples, parts);
    part first = parts[1], last = parts[PARTS - 1];
    double rise = last.rss - first.rss,
           heap_rise = fmax(last.heap - first.heap, last.highest_heap - first.highest_heap);
    /* While the RSS is within the heap, blocks that were allocated earlier are being touched. */
    if (rise < fmax(RSS_ALARM.least_bytes, RSS_ALARM.least_share * first.rss)
        || rise <= RSS_ALARM.per_heap_byte * heap_rise || last.rss - last.highest_heap < rise
        || has_stopped(parts, rise))
        return;
    for (size_t i = 2; i < PARTS; i++)
        if (parts[i].rss - parts[i - 1].rss < RSS_ALARM.least_step * rise)
            return;
    hpa_finding finding = {.code = "growing-rss", .command = "timeline", .is_urgent = true};
    finding.command = finder->profile->surveys.count ? "rss" : finding.command;
    /* The first finding or that command says where the memory is, and why. */
    if (is_mostly_unseen(finder->profile) || finder->profile->surveys.count) {
        hpa_add_finding(finder, finding, "The RSS grows from %s to %s.", hpa_size(pool, first.rss),
                        hpa_size(pool, last.rss));
        return;
    }
    hpa_add_finding(
        finder, finding,
        "The RSS grows from %s to %s, and the heap does not account for it (%s to %s). Suspect "
        "mmap, fragmentation or an allocator that the profiler does not see; record with "
        "`hpanalyze run`, and `hpanalyze rss` says which.",
        hpa_size(pool, first.rss), hpa_size(pool, last.rss), hpa_size(pool, first.heap),
        hpa_size(pool, last.heap));
}
