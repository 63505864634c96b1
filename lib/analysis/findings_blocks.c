/* Each of these picks out rows, and names the site with the most of them. */
#include "analysis/findings_blocks.h"

#include "analysis/tree.h"
#include "measure/usage.h"
#include "model/in_use.h"
#include "model/units.h"

enum {
    FEWEST_BLOCKS = 20,
    CHURN_PERCENT = 20,
    URGENT_UNFREED_PERCENT = 1,
    UNUSED_PERCENT = 3,
    REGROWN_PERCENT = 10,
    DOMINANT_SIZE_PERCENT = 50
};

typedef bool row_test(const hpa_selection *selection, const hpa_row *row);

typedef struct {
    uint64_t total, at_site;
    hpa_symbol_id site;
    hpa_finding_link evidence; /* a tree of the rows that count; its title is left to the caller */
    const char *share, *amount, *most; /* as text */
} tally;

static tally tally_rows(const hpa_finder *finder, hpa_metric metric, hpa_metric whole,
                        row_test *test)
{
    const hpa_selection *selection = finder->selection;
    hpa_pool *pool = finder->pool;
    uint64_t *sums = HPA_NEW(pool, uint64_t, selection->symbols.count);
    bool *counts = HPA_NEW(pool, bool, selection->rows.count);
    tally result = {0};
    HPA_EACH (row, selection->rows) {
        uint64_t value = hpa_row_value(selection, row, metric);
        hpa_symbol_id site = hpa_symbol_at(selection, row, 0);
        if (!value || site == HPA_SYMBOL_STARTUP
            || (test && (row->record == HPA_NONE || !test(selection, row))))
            continue;
        counts[row - selection->rows.items] = true;
        result.total += value;
        sums[site] += value;
        if (sums[site] <= result.at_site)
            continue;
        result.at_site = sums[site];
        result.site = site;
    }
    hpa_dimension dimension = hpa_metric_table[metric].dimension;
    const hpa_symbol *site = &selection->symbols.items[result.site];
    result.evidence =
        (hpa_finding_link){.kind = HPA_SHOWN_IN_TREE,
                           .subject = site->kind == HPA_SYMBOL_CODE ? result.site : HPA_SYMBOL_ROOT,
                           .metric = hpa_metric_table[metric].name,
                           .rows = counts};
    result.share = hpa_percent(pool, hpa_ratio(result.total, selection->totals[whole]));
    result.amount = hpa_amount_text(pool, selection->profile, dimension, (double)result.total);
    result.most = site->kind != HPA_SYMBOL_CODE ? ""
                  : result.at_site == result.total
                      ? hpa_format(pool, ", all from %s", hpa_plain_name(selection, result.site))
                      : hpa_format(pool, "; %s from %s",
                                   hpa_amount_text(pool, selection->profile, dimension,
                                                   (double)result.at_site),
                                   hpa_plain_name(selection, result.site));
    return result;
}

static hpa_finding_link titled(hpa_finding_link evidence, const char *title)
{
    evidence.title = title;
    return evidence;
}

/* The table of leaks has the figure if that is all that the site left unfreed, in one row. */
static hpa_finding_link leak_evidence(const hpa_selection *selection, const tally *leaks,
                                      const char *title)
{
    uint64_t unfreed = 0;
    HPA_EACH (row, selection->rows)
        if (hpa_symbol_at(selection, row, 0) == leaks->evidence.subject)
            unfreed += hpa_row_value(selection, row, HPA_END_BYTES);
    if (unfreed == leaks->at_site && selection->options.depth <= 1)
        return (hpa_finding_link){.metric = leaks->evidence.metric};
    return titled(leaks->evidence, title);
}

static bool is_lost(const hpa_selection *selection, const hpa_row *row)
{
    return hpa_matches_any("definitely lost|indirectly lost|direct leak|indirect leak|leak",
                           selection->profile->records.items[row->record].type);
}

static void find_leaks(hpa_finder *finder)
{
    if (!hpa_has(finder->profile, HPA_END_BYTES))
        return;
    tally lost = tally_rows(finder, HPA_END_BYTES, HPA_END_BYTES, is_lost);
    hpa_finding finding = {.code = "leak",
                           .command = "leaks",
                           .symbol = lost.site,
                           .is_urgent = true,
                           .evidence = leak_evidence(finder->selection, &lost, "Lost")};
    if (lost.total)
        hpa_add_finding(finder, finding, "%s is lost: nothing points to it at the exit%s.",
                        lost.amount, lost.most);
    /* A dump of live blocks does not say that the program was about to end. */
    if (lost.total || !hpa_has(finder->profile, HPA_TOTAL_BYTES) || hpa_is_dump(finder->profile))
        return;
    tally unfreed = tally_rows(finder, HPA_END_BYTES, HPA_END_BYTES, NULL);
    finding.symbol = unfreed.site;
    finding.evidence = leak_evidence(finder->selection, &unfreed, "Never freed");
    finding.is_urgent = hpa_reaches(
        unfreed.total, finder->selection->totals[hpa_preferred_metric(finder->profile->metrics)],
        URGENT_UNFREED_PERCENT);
    if (unfreed.total)
        hpa_add_finding(finder, finding, "%s was never freed%s.", unfreed.amount, unfreed.most);
}

static bool is_short_lived(const hpa_selection *selection, const hpa_row *row)
{
    return hpa_ratio(hpa_row_value(selection, row, HPA_LIFETIME),
                     hpa_row_value(selection, row, HPA_TOTAL_BLOCKS))
           <= (double)selection->profile->facts[HPA_FACT_SHORT_LIFETIME];
}

static void find_churn(hpa_finder *finder)
{
    const hpa_profile *profile = finder->profile;
    tally churn = {0}, brief = {0};
    if (hpa_is_trace(profile))
        churn = tally_rows(finder, HPA_TEMPORARY_BLOCKS, HPA_TOTAL_BLOCKS, NULL);
    if (hpa_tree_filter_applies(profile, HPA_ONLY_SHORT_LIVED))
        brief = tally_rows(finder, HPA_TOTAL_BLOCKS, HPA_TOTAL_BLOCKS, is_short_lived);
    /* A trace's temporary blocks are exact and its lifetimes are not, so they go first unless they
     * miss most of the churn, as when blocks are freed in batches. */
    bool has_lifetimes = brief.total / 2 >= churn.total;
    if (has_lifetimes)
        churn = brief;
    if (churn.total < FEWEST_BLOCKS
        || !hpa_reaches(churn.total, finder->selection->totals[HPA_TOTAL_BLOCKS], CHURN_PERCENT))
        return;
    const char *how =
        has_lifetimes ? hpa_format(
            finder->pool, "live at most %s on average",
            hpa_time_text(finder->pool, profile, (double)profile->facts[HPA_FACT_SHORT_LIFETIME]))
                      : "are freed before the next allocation";
    /* The tree of temporary blocks already has each site's figure. */
    if (!has_lifetimes && churn.evidence.subject)
        churn.evidence.rows = NULL;
    hpa_add_finding(
        finder,
        (hpa_finding){.code = "short-lived",
                      .command = "tree",
                      .option = has_lifetimes ? "only" : "metric",
                      .option_value = has_lifetimes ? "short-lived" : "temporary-blocks",
                      .symbol = churn.site,
                      .evidence = titled(churn.evidence, "Short-lived")},
        "%s (%s) %s%s.", churn.amount, churn.share, how, churn.most);
}

static bool is_never_written(const hpa_selection *selection, const hpa_row *row)
{
    return !hpa_row_value(selection, row, HPA_WRITE_BYTES);
}

static bool is_only_written(const hpa_selection *selection, const hpa_row *row)
{
    return !hpa_row_value(selection, row, HPA_READ_BYTES) && !is_never_written(selection, row);
}

static void find_unused(hpa_finder *finder, const char *code, const char *title, const char *how,
                        row_test *test)
{
    if (!hpa_has(finder->profile, HPA_READ_BYTES) || !hpa_has(finder->profile, HPA_WRITE_BYTES))
        return;
    tally unused = tally_rows(finder, HPA_TOTAL_BYTES, HPA_TOTAL_BYTES, test);
    if (unused.total
        && hpa_reaches(unused.total, finder->selection->totals[HPA_TOTAL_BYTES], UNUSED_PERCENT))
        hpa_add_finding(finder,
                        (hpa_finding){.code = code,
                                      .command = "tree",
                                      .option = "only",
                                      .option_value = "zero-access",
                                      .symbol = unused.site,
                                      .evidence = titled(unused.evidence, title)},
                        "%s (%s of all allocated) is %s%s.", unused.amount, unused.share, how,
                        unused.most);
}

/* The sizes of a block that is reallocated again and again. */
static const struct {
    double least_factor;      /* containers grow by a factor of 1.5 to 2 */
    double most_factor;       /* which rounding and headers blur */
    size_t fewest_regrowths;  /* by such a factor */
    size_t fewest_even_steps; /* by a constant amount */
} LADDER = {
    .least_factor = 1.4,
    .most_factor = 2.1,
    .fewest_regrowths = 5,
    .fewest_even_steps = 16,
};

/* Sizes that double, or rise in even steps, and that each come no more often than the one before.
 */
static bool sizes_form_a_ladder(hpa_size_rows sizes)
{
    size_t doublings = 0, even_steps = 0;
    for (size_t i = 1; i < sizes.count; i++) {
        const hpa_size_row *size = &sizes.items[i];
        if (size->min != size->max || size->usage.total_blocks > size[-1].usage.total_blocks
            || size[-1].usage.end_blocks)
            return false;
        double factor = hpa_ratio(size->min, size[-1].min);
        doublings += factor >= LADDER.least_factor && factor <= LADDER.most_factor;
        even_steps += i > 1 && size->min - size[-1].min == size[-1].min - size[-2].min;
    }
    return (doublings >= LADDER.fewest_regrowths && doublings + 2 >= sizes.count)
           || (even_steps >= LADDER.fewest_even_steps && even_steps + 2 >= sizes.count);
}

static bool regrows(const hpa_selection *selection, const hpa_row *row)
{
    const hpa_record *stack = &selection->profile->records.items[row->record];
    uint64_t blocks = hpa_row_value(selection, row, HPA_TOTAL_BLOCKS);
    if (blocks < LADDER.fewest_regrowths)
        return false;
    for (uint32_t level = 0; level < HPA_MIN(row->folded + 1, stack->depth); level++)
        if (hpa_is_regrower(selection->traits, stack->frames[level]))
            return true;
    return sizes_form_a_ladder(hpa_record_sizes(selection->profile, row->record));
}

static void find_regrowth(hpa_finder *finder)
{
    tally regrown = tally_rows(finder, HPA_TOTAL_BYTES, HPA_TOTAL_BYTES, regrows);
    if (regrown.total
        && hpa_reaches(regrown.total, finder->selection->totals[HPA_TOTAL_BYTES], REGROWN_PERCENT))
        hpa_add_finding(
            finder,
            hpa_focused_on(finder, regrown.site,
                           (hpa_finding){.code = "repeated-reallocation",
                                         .command = "bins",

                                         .symbol = regrown.site,
                                         .evidence = titled(regrown.evidence, "Reallocated")}),
            "%s (%s of all allocated) goes to blocks that grow by repeated "
            "reallocation%s. Reserving the final size saves the copies.",
            regrown.amount, regrown.share, regrown.most);
}

static void find_dominant_size(hpa_finder *finder)
{
    const hpa_profile *profile = finder->profile;
    if (!profile->bins.count && !hpa_knows(profile, HPA_FACT_EXACT_SIZES))
        return;
    hpa_metric blocks = hpa_leading_usage(profile, true);
    hpa_bins bins = hpa_bins_of(finder->pool, finder->selection);
    HPA_EACH (bin, bins.rows) {
        uint64_t count = hpa_usage_value(bin->usage, blocks),
                 all = finder->selection->totals[blocks];
        if (bins.is_by_mean || bin->min != bin->max || count < FEWEST_BLOCKS
            || !hpa_reaches(count, all, DOMINANT_SIZE_PERCENT))
            continue;
        hpa_add_finding(
            finder,
            (hpa_finding){.code = "dominant-size",
                          .command = "bins",
                          .evidence = {.kind = HPA_SHOWN_IN_SIZES, .subject = bin->min}},
            "%s (%s) are of one size, %s: a pool might serve them.",
            hpa_counted(finder->pool, count, "block"),
            hpa_percent(finder->pool, hpa_ratio(count, all)),
            hpa_counted(finder->pool, bin->min, "byte"));
        return;
    }
}

void hpa_find_in_blocks(hpa_finder *finder)
{
    find_leaks(finder);
    find_churn(finder);
    find_unused(finder, "never-written", "Never written", "never written", is_never_written);
    find_unused(finder, "never-read", "Never read", "written but never read", is_only_written);
    if (hpa_has(finder->profile, HPA_TOTAL_BLOCKS))
        find_regrowth(finder);
    find_dominant_size(finder);
}
