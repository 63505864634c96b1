#include "analysis/findings.h"

#include "analysis/findings_binaries.h"
#include "analysis/findings_churn.h"
#include "analysis/findings_growth.h"
#include "analysis/findings_leaks.h"
#include "analysis/findings_objects.h"
#include "analysis/findings_rss.h"
#include "analysis/findings_runtime.h"
#include "analysis/findings_waste.h"
#include "analysis/findings_wrappers.h"
#include "analysis/folds.h"
#include "model/sampling.h"
#include "model/units.h"

enum { NOTABLE_PERCENT = 10, TREELESS_PERCENT = 2 };

static const char *share_of(const hpa_finder *finder, const hpa_measure *measure, uint64_t value)
{
    const char *whole = measure->metric == HPA_PEAK_BYTES ? "the peak"
                        : measure->snapshot               ? "this snapshot"
                                                          : measure->name;
    return hpa_format(finder->pool, "%s of %s (%s)",
                      hpa_percent(finder->pool, hpa_ratio(value, measure->total)), whole,
                      hpa_amount_text(finder->pool, finder->profile, measure->dimension,
                                      (double)value * measure->scale));
}

static const char *how_to_record_callers(const hpa_profile *profile)
{
    const char *advice = profile->format_traits.deeper_stacks_advice;
    return advice ? advice : "record deeper stacks (Massif's --depth, DHAT's --num-callers)";
}

/* What the recording itself leaves in the dark, and how to record better. */
static void find_blind_spots(hpa_finder *finder, const hpa_measure *measure,
                             const hpa_ranking *sites)
{
    uint64_t hidden[HPA_SYMBOL_REMAINDER + 1] = {0};
    HPA_EACH (site, *sites)
        hidden[finder->selection->symbols.items[site->id].kind] += site->value;
    if (hpa_reaches(hidden[HPA_SYMBOL_THRESHOLD], measure->total, NOTABLE_PERCENT))
        hpa_add_finding(finder,
                        (hpa_finding){.code = "hidden-by-threshold",
                                      .command = "tree",
                                      .option = "keep-allocators",
                                      .evidence = {.kind = HPA_SHOWN_IN_SITES,
                                                   .subject = HPA_SYMBOL_THRESHOLD}},
                        "%s is in stacks below the profiler's threshold; record with "
                        "--threshold=0.1 to name them.",
                        share_of(finder, measure, hidden[HPA_SYMBOL_THRESHOLD]));
    if (hpa_reaches(hidden[HPA_SYMBOL_ALLOCATORS], measure->total, NOTABLE_PERCENT))
        hpa_add_finding(finder,
                        (hpa_finding){.code = "callers-not-recorded",
                                      .command = "tree",
                                      .option = "keep-allocators",
                                      .evidence = {.kind = HPA_SHOWN_IN_SITES,
                                                   .subject = HPA_SYMBOL_ALLOCATORS}},
                        "%s is in stacks that end inside library code; %s.",
                        share_of(finder, measure, hidden[HPA_SYMBOL_ALLOCATORS]),
                        how_to_record_callers(finder->profile));
}

static void find_doubtful_peak(hpa_finder *finder)
{
    const hpa_snapshots *all = &finder->profile->snapshots;
    const hpa_snapshot *peak = hpa_largest_snapshot(all, false),
                       *tree = hpa_largest_snapshot(all, true);
    uint64_t unexplained = finder->selection->unattributed[HPA_PEAK_BYTES];
    hpa_finding finding = {.code = "peak-without-tree",
                           .command = "timeline",
                           .evidence = {.kind = HPA_SHOWN_IN_SITES,
                                        .subject = HPA_SYMBOL_UNATTRIBUTED,
                                        .metric = hpa_metric_table[HPA_PEAK_BYTES].name}};
    if (unexplained && hpa_reaches(unexplained, peak->heap, TREELESS_PERCENT)) {
        const char *share = hpa_percent(finder->pool, hpa_ratio(unexplained, peak->heap));
        if (tree == peak)
            hpa_add_finding(finder, finding,
                            "The peak's tree leaves %s of it (%s) without a stack. If heaptrack "
                            "wrote this file, read its own data file instead.",
                            share, hpa_bytes_text(finder, unexplained));
        else
            hpa_add_finding(
                finder, finding,
                "The peak, snapshot %" PRIu64
                ", has no tree, so %s of it (%s) has no site; record with --detailed-freq=1.",
                peak->number, share, hpa_bytes_text(finder, unexplained));
    }
    finding.code = "marked-peak-differs";
    HPA_EACH (marked, *all) {
        if (!marked->marked_peak || hpa_reaches(marked->heap, peak->heap, 100 - NOTABLE_PERCENT))
            continue;
        finding.evidence =
            (hpa_finding_link){.kind = HPA_SHOWN_IN_SNAPSHOTS, .subject = marked->number};
        hpa_add_finding(finder, finding,
                        "The profiler marks snapshot %" PRIu64
                        " as the peak, with a heap of only %s: its mark counts stacks too, and is "
                        "set only when memory is freed.",
                        marked->number, hpa_bytes_text(finder, marked->heap));
        break;
    }
}

/* Advice on the code needs exact counts of real blocks, and sites that are the program's lines. */
static void find_savings(hpa_finder *finder)
{
    const hpa_select_options *options = &finder->selection->options;
    if (!hpa_has(finder->profile, HPA_TOTAL_BLOCKS) || options->keep_allocators
        || hpa_sampling_period(finder->profile, HPA_TOTAL_BYTES)
        || (options->by != HPA_BY_FUNCTION && options->by != HPA_BY_LINE))
        return;
    hpa_row_groups lines = hpa_group_by_line(finder);
    hpa_find_churn(finder, lines);
    hpa_find_split_objects(finder, lines);
    hpa_find_waste(finder, lines);
}

static void find_in_code(hpa_finder *finder, const hpa_measure *measure, const hpa_ranking *sites)
{
    hpa_find_growth(finder);
    if (hpa_same(finder->profile->properties[HPA_PROPERTY_UNIT], HPA_UNIT_BYTES)) {
        hpa_find_leaks(finder);
        find_savings(finder);
    }
    if (!sites->count)
        return;
    hpa_find_possible_wrapper(finder, measure, sites);
    if (finder->profile->snapshots.count)
        find_doubtful_peak(finder);
    find_blind_spots(finder, measure, sites);
}

static bool goes_before(const hpa_finding *a, const hpa_finding *b)
{
    if (a->is_urgent || b->is_urgent)
        return a->is_urgent && !b->is_urgent;
    /* A flaw of the recording casts doubt on the predicted gains, so it is told before them. */
    return b->gain.metric && (!a->gain.metric || a->gain.share > b->gain.share);
}

/* An insertion sort, which keeps equal findings in the order in which they were found. */
static void rank_from(hpa_findings *findings, size_t first)
{
    for (size_t i = first + 1; i < findings->count; i++) {
        hpa_finding finding = findings->items[i];
        size_t place = i;
        for (; place > first && goes_before(&finding, &findings->items[place - 1]); place--)
            findings->items[place] = findings->items[place - 1];
        findings->items[place] = finding;
    }
}

hpa_findings hpa_findings_of(const hpa_measure *measure, const hpa_ranking *sites)
{
    const hpa_selection *selection = measure->selection;
    hpa_finder finder = {
        .pool = measure->pool, .selection = selection, .profile = selection->profile};
    /* These go first, because all other findings are only about what was recorded. */
    bool lacks_language = hpa_find_missing_language(&finder, measure);
    hpa_find_unseen_memory(&finder, lacks_language);
    hpa_find_missing_names(&finder, measure);
    bool is_nameless = hpa_is_mostly_nameless(measure);
    size_t leading = is_nameless ? finder.findings.count : lacks_language;
    hpa_find_rss_growth(&finder, lacks_language);
    if (!is_nameless)
        find_in_code(&finder, measure, sites);
    rank_from(&finder.findings, leading);
    return finder.findings;
}
