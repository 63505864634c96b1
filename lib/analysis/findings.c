#include "analysis/findings.h"

#include "analysis/findings_binaries.h"
#include "analysis/findings_blocks.h"
#include "analysis/findings_growth.h"
#include "analysis/findings_rss.h"
#include "analysis/findings_wrappers.h"
#include "analysis/folds.h"
#include "model/units.h"

enum { DOMINANT_PERCENT = 50, NOTABLE_PERCENT = 10, TREELESS_PERCENT = 2 };

static const char *size_of(const hpa_finder *finder, uint64_t bytes)
{
    return hpa_amount_text(finder->pool, finder->profile, HPA_IN_BYTES, (double)bytes);
}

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

static void find_dominant_site(hpa_finder *finder, const hpa_measure *measure,
                               const hpa_ranked *top)
{
    const hpa_symbol *symbol = &finder->selection->symbols.items[top->id];
    if (symbol->kind != HPA_SYMBOL_CODE || finder->selection->is_filtered
        || !hpa_reaches(top->value, measure->total, DOMINANT_PERCENT))
        return;
    hpa_add_finding(
        finder,
        hpa_focused_on(finder, top->id,
                       (hpa_finding){.code = "dominant-site",
                                     .command = "tree",
                                     .symbol = top->id,
                                     .evidence = {.kind = HPA_SHOWN_IN_SITES, .subject = top->id}}),
        "%s alone accounts for %s.", hpa_plain_name(finder->selection, top->id),
        share_of(finder, measure, top->value));
}

/* By row: whether its site, or a frame that was folded into that, has no name. */
static bool *unnamed_rows(const hpa_finder *finder)
{
    const hpa_selection *selection = finder->selection;
    bool *rows = HPA_NEW(finder->pool, bool, selection->rows.count);
    HPA_EACH (row, selection->rows)
        rows[row - selection->rows.items] =
            selection->symbols.items[hpa_symbol_at(selection, row, 0)].is_unnamed
            || hpa_folded_nameless_frame(selection, row);
    return rows;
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
    uint64_t hidden[HPA_SYMBOL_REMAINDER + 1] = {0}, unnamed = 0;
    HPA_EACH (site, *sites)
        hidden[finder->selection->symbols.items[site->id].kind] += site->value;
    bool *is_unnamed = unnamed_rows(finder);
    for (size_t row = 0; row < finder->selection->rows.count; row++)
        unnamed += is_unnamed[row] ? measure->values[row] : 0;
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
    if (!hpa_find_lacking_binary(finder, measure)
        && hpa_reaches(unnamed, measure->total, NOTABLE_PERCENT))
        hpa_add_finding(
            finder,
            (hpa_finding){.code = "no-symbols",
                          .command = "blame",
                          .option = "by",
                          .option_value = "module",
                          .evidence = {.kind = HPA_SHOWN_IN_TREE,
                                       .rows = is_unnamed,
                                       .title = "Without symbols"}},
            "%s is allocated by frames without symbols; build with -g and do not strip, or install "
            "debug packages.",
            share_of(finder, measure, unnamed));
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
                            share, size_of(finder, unexplained));
        else
            hpa_add_finding(
                finder, finding,
                "The peak, snapshot %" PRIu64
                ", has no tree, so %s of it (%s) has no site; record with --detailed-freq=1.",
                peak->number, share, size_of(finder, unexplained));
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
                        marked->number, size_of(finder, marked->heap));
        break;
    }
}

hpa_findings hpa_findings_of(const hpa_measure *measure, const hpa_ranking *sites)
{
    const hpa_selection *selection = measure->selection;
    hpa_finder finder = {
        .pool = measure->pool, .selection = selection, .profile = selection->profile};
    /* This goes first, because all other findings are only about the recorded heap. */
    hpa_find_unseen_memory(&finder);
    hpa_find_growth(&finder);
    hpa_find_rss_growth(&finder);
    if (sites->count) {
        hpa_find_possible_wrapper(&finder, measure, sites);
        find_dominant_site(&finder, measure, sites->items);
        if (selection->profile->snapshots.count)
            find_doubtful_peak(&finder);
        find_blind_spots(&finder, measure, sites);
    }
    if (hpa_same(selection->profile->properties[HPA_PROPERTY_UNIT], HPA_UNIT_BYTES))
        hpa_find_in_blocks(&finder);

    hpa_findings ordered = {0};
    HPA_EACH (finding, finder.findings)
        if (finding->is_urgent)
            HPA_PUSH(measure->pool, ordered, *finding);
    HPA_EACH (finding, finder.findings)
        if (!finding->is_urgent)
            HPA_PUSH(measure->pool, ordered, *finding);
    return ordered;
}
