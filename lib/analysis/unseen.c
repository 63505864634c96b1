#include "analysis/unseen.h"

#include "base/option_name.h"
#include "model/units.h"

#include <math.h>

bool hpa_saw_no_allocation(const hpa_profile *profile)
{
    HPA_EACH_COLUMN (metric, profile)
        if (profile->totals[metric])
            return false;
    /* A span or a filter can leave nothing of a recording that has allocations. */
    return (hpa_has(profile, HPA_PEAK_BYTES) || hpa_has(profile, HPA_TOTAL_BYTES))
           && !profile->coverage.span && !profile->coverage.filter;
}

/* Another process of the same command shows that the recorder can see into the program. */
static bool has_missed_the_program(const hpa_profile *profile, const hpa_selections *runs)
{
    if (!hpa_saw_no_allocation(profile) || hpa_shows(&profile->coverage, HPA_SHOWS_ALLOCATOR))
        return false;
    HPA_EACH (other, *runs)
        if (hpa_command_of(profile) && !hpa_saw_no_allocation((*other)->profile)
            && hpa_same(hpa_command_of((*other)->profile), hpa_command_of(profile)))
            return false;
    return true;
}

/* How much of a run's unseen memory counts against a limit: all of it, or none. */
static double unseen_over(const hpa_verdict *verdict, const hpa_profile *profile)
{
    uint64_t unseen = profile->coverage.unseen_bytes,
             heap = HPA_MAX(profile->totals[HPA_PEAK_BYTES], profile->totals[HPA_END_BYTES]);
    if (unseen == HPA_UNKNOWN_AMOUNT)
        return INFINITY;
    if (unseen <= heap)
        return 0;
    /* An amount of bytes says nothing against a count of blocks, unless malloc itself is unseen. */
    if (verdict->measures[HPA_NEWER].items->dimension != HPA_IN_BYTES)
        return profile->coverage.unseen_cause == HPA_UNSEEN_MAPPINGS ? 0 : INFINITY;
    return (double)unseen > verdict->limit ? (double)unseen : 0;
}

void hpa_allow_for_unseen_memory(hpa_verdict *verdict, const hpa_selections *runs)
{
    /* A survey of the resident set has seen that memory. */
    if (hpa_is_rss_part_budget(&verdict->budget))
        return;
    HPA_EACH (run, *runs) {
        const hpa_profile *profile = (*run)->profile;
        double unseen =
            has_missed_the_program(profile, runs) ? INFINITY : unseen_over(verdict, profile);
        if (unseen == 0 || verdict->result != HPA_KEPT)
            continue;
        verdict->result = HPA_UNDECIDED;
        verdict->bounds.upper += unseen;
        verdict->gaps = HPA_BIT(HPA_GAP_UNSEEN);
        verdict->blind = profile;
    }
}

static const char *const CAUSES[HPA_UNSEEN_CAUSES] = {
    [HPA_UNSEEN_MAPPINGS] = "probably takes it from mmap, itself or through an allocator or a "
                            "language runtime of its own, as Go, Node and Java do",
    [HPA_UNSEEN_STATIC] = "is a static binary, whose malloc no profiler can replace; link it "
                          "dynamically",
    [HPA_UNSEEN_GO] = "is a Go program, whose heap does not come from malloc; check a profile that "
                      "Go's runtime/pprof wrote",
    [HPA_UNSEEN_NODE] = "is Node, whose JavaScript heap does not come from malloc",
    [HPA_UNSEEN_JAVA] = "is Java, whose heap does not come from malloc",
    [HPA_UNSEEN_PYTHON] = "is Python, which keeps small objects in mmap arenas unless "
                          "PYTHONMALLOC=malloc is set",
};

const char *hpa_unseen_memory_text(hpa_pool *pool, const hpa_profile *profile)
{
    const hpa_coverage *coverage = &profile->coverage;
    const char *heap_only = hpa_option_name(pool, "heap-only");
    if (!coverage->unseen_bytes)
        return hpa_format(pool,
                          "The profile records no allocation, so the profiler may have missed the "
                          "program: a wrapper script, a static or Go binary, or another allocator. "
                          "If the program really allocates nothing, give %s",
                          heap_only);
    const char *amount =
        coverage->unseen_bytes == HPA_UNKNOWN_AMOUNT
            ? "Some"
            : hpa_format(pool, "About %s", hpa_size(pool, (double)coverage->unseen_bytes));
    return hpa_format(
        pool,
        "%s of the memory lies outside the heap that was recorded: %s %s. Give %s%s to judge "
        "the recorded heap alone",
        amount, coverage->unseen_program ? coverage->unseen_program : "the program",
        CAUSES[coverage->unseen_cause],
        hpa_knows(profile, HPA_FACT_PEAK_RSS)
            ? "the RSS a budget too, as in peak-rss-bytes=1GiB, or give "
            : "",
        heap_only);
}
