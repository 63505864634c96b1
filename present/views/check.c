#include "views/check.h"

#include "analysis/advice.h"
#include "analysis/growth.h"
#include "views/cause_cells.h"
#include "views/spread_cells.h"

#include <ctype.h>
#include <math.h>

enum { USUAL_CAUSES = 5, NAMED_SITES = 3 };

/* ---- One budget in words ---- */

static const hpa_measure *unit_of(const hpa_verdict *verdict)
{
    return verdict->measures[HPA_NEWER].items;
}

static const char *limit_text(hpa_pool *pool, const hpa_verdict *verdict)
{
    const hpa_budget *budget = &verdict->budget;
    const char *amount = hpa_verdict_amount(pool, verdict, (double)budget->amount);
    if (!budget->is_percentage)
        return amount;
    return budget->amount
               ? hpa_format(pool, "%g%% or %s, whichever is more", budget->percent, amount)
               : hpa_format(pool, "%g%%", budget->percent);
}

static bool has_stacks(const hpa_measures *runs)
{
    HPA_EACH (run, *runs)
        if (!run->values)
            return false;
    return runs->count;
}

static const char *subject_of(hpa_pool *pool, const hpa_verdict *verdict)
{
    const hpa_budget *budget = &verdict->budget;
    const hpa_selection *selection = unit_of(verdict)->selection;
    const char *title = hpa_budget_title(pool, budget, selection->profile);
    /* The sentence on an exceeded budget goes on to name the site. */
    if (budget->is_per_site)
        return hpa_format(pool, "%s of %s", title,
                          verdict->result == HPA_EXCEEDED
                                  && has_stacks(&verdict->measures[HPA_NEWER])
                              ? "one site"
                          : verdict->site ? verdict->site
                                          : "any site");
    if (budget->pattern)
        return hpa_format(pool, "%s under '%s'", title, budget->pattern);
    return selection->is_filtered && unit_of(verdict)->values
               ? hpa_format(pool, "%s of the selected stacks", title)
               : title;
}

static hpa_table *largest_sites(const hpa_measure *measure, const char *title, hpa_sites sites)
{
    hpa_table *table = hpa_table_new(measure->pool);
    HPA_EACH (site, sites) {
        hpa_begin_row(table);
        hpa_add_cell(table, NULL, "Share", HPA_RIGHT,
                     hpa_share_cell(table->pool, site->value, measure->total));
        hpa_add_cell(table, NULL, title, HPA_RIGHT, hpa_rounded_cell(measure, site->value));
        hpa_add_symbol_cells(table, measure->selection, site->symbol, 0, "Site");
        hpa_add_line_cells(table, &site->cause);
        hpa_add_caller_cells(table, &site->cause, "Called from");
    }
    return table;
}

/* Returns a sentence on the largest site, or "". */
static const char *blame_sites(hpa_outcome *outcome, hpa_row_limits limits)
{
    const hpa_measure *measure = hpa_middle_measure(&outcome->verdict->measures[HPA_NEWER]);
    hpa_sites sites = hpa_sites_of(measure);
    if (!sites.count)
        return "";
    size_t top = (size_t)hpa_setting_or(limits.top, USUAL_CAUSES);
    sites.count = top ? HPA_MIN(sites.count, top) : sites.count;
    hpa_describe_sites(measure, sites.items, sites.count);
    const char *title =
        hpa_same(measure->name, HPA_RISE_BYTES) ? "Rise" : hpa_measure_title(measure);
    outcome->causes = largest_sites(measure, title, sites);
    outcome->headline.site = measure->selection->symbols.items[sites.items->symbol].name;
    outcome->headline.cause = sites.items->cause;
    return hpa_format(
        measure->pool, " %s of it is in %s.", hpa_rounded_cell(measure, sites.items->value).text,
        hpa_cause_phrase(measure->pool, hpa_plain_name(measure->selection, sites.items->symbol),
                         &sites.items->cause));
}

/* A failed budget names the site that grew most, even if no site grew by more than its noise. */
static void insist_on_a_site(hpa_diff *diff)
{
    if (hpa_main_change(diff) != HPA_NONE)
        return;
    HPA_EACH (id, diff->order) {
        hpa_changed_function *function = &diff->functions.items[*id];
        if (function->self[HPA_NEWER] > function->self[HPA_OLD]) {
            function->kind = HPA_GREW;
            return;
        }
    }
}

/* Returns a sentence on the change since the baseline. */
static const char *blame_changes(hpa_pool *pool, hpa_outcome *outcome, const char *subject,
                                 hpa_row_limits limits)
{
    const hpa_verdict *verdict = outcome->verdict;
    double old = verdict->values[HPA_OLD], newer = verdict->values[HPA_NEWER];
    bool has_sites = has_stacks(&verdict->measures[HPA_NEWER]);
    if (!has_sites || !has_stacks(&verdict->measures[HPA_OLD]))
        return hpa_format(
            pool, "%s went from %s to %s.%s", subject, hpa_verdict_amount(pool, verdict, old),
            hpa_verdict_amount(pool, verdict, newer),
            has_sites && verdict->result == HPA_EXCEEDED ? blame_sites(outcome, limits) : "");
    hpa_diff diff = hpa_diff_of_runs(verdict->measures);
    /* The stacks of a remembered peak are those of a snapshot a little below it. */
    if (hpa_is_own_peak_budget(&verdict->budget) && fmax(old, newer) < 0x1p53) {
        diff.totals[HPA_OLD] = (uint64_t)old;
        diff.totals[HPA_NEWER] = (uint64_t)newer;
    }
    if (verdict->result == HPA_EXCEEDED)
        insist_on_a_site(&diff);
    outcome->headline = hpa_headline_of_change(&diff, subject);
    if (verdict->result == HPA_EXCEEDED)
        outcome->causes = hpa_changes_table(&diff, limits, USUAL_CAUSES);
    return outcome->headline.sentence;
}

static const char *other_sites_text(hpa_pool *pool, const hpa_strings *sites)
{
    hpa_buffer names = {0};
    for (size_t i = 0; i < HPA_MIN(sites->count, NAMED_SITES); i++)
        hpa_append_item(pool, &names, ", ", sites->items[i]);
    if (sites->count > NAMED_SITES)
        hpa_append_format(pool, &names, " and %zu more", sites->count - NAMED_SITES);
    return sites->count ? hpa_format(pool, " Also over it: %s.", hpa_buffer_string(pool, &names))
                        : "";
}

/* " in massif.out.124", for a limit on the size of several runs. */
static const char *worst_run_text(hpa_pool *pool, const hpa_verdict *verdict)
{
    size_t runs = verdict->spreads[HPA_NEWER].runs;
    const char *name = hpa_base_name(unit_of(verdict)->selection->profile->name);
    return runs == 1 ? ""
           : name    ? hpa_format(pool, " in the worst of %zu runs (%s)", runs, name)
                     : hpa_format(pool, " in the worst of %zu runs", runs);
}

hpa_outcome hpa_outcome_of(hpa_pool *pool, const hpa_verdict *verdict, hpa_row_limits limits)
{
    hpa_outcome outcome = {.verdict = verdict};
    if (verdict->result == HPA_UNDECIDED) {
        char *sentence = hpa_format(pool, "%s.", hpa_why_undecided(pool, verdict));
        *sentence = (char)toupper((unsigned char)*sentence);
        outcome.headline.sentence = sentence;
        return outcome;
    }
    const char *subject = subject_of(pool, verdict);
    bool is_exceeded = verdict->result == HPA_EXCEEDED;
    double value = verdict->values[HPA_NEWER];
    hpa_buffer message = {0};
    if (verdict->budget.is_growth) {
        hpa_append_string(pool, &message, blame_changes(pool, &outcome, subject, limits));
        hpa_append_format(pool, &message, " It may grow by %s.", limit_text(pool, verdict));
    } else {
        hpa_append_format(pool, &message, "%s is %s%s%s, %s %s the budget of %s.", subject,
                          verdict->bounds.upper > value && verdict->noise == 0 ? "at least " : "",
                          hpa_verdict_amount(pool, verdict, value), worst_run_text(pool, verdict),
                          hpa_verdict_amount(pool, verdict, fabs(value - verdict->limit)),
                          is_exceeded ? "over" : "under", limit_text(pool, verdict));
        if (is_exceeded && verdict->has_baseline && value > verdict->values[HPA_OLD])
            hpa_append_item(pool, &message, " ",
                            blame_changes(pool, &outcome, "Since the baseline it", limits));
        else if (is_exceeded && has_stacks(&verdict->measures[HPA_NEWER]))
            hpa_append_string(pool, &message, blame_sites(&outcome, limits));
    }
    hpa_append_string(pool, &message, other_sites_text(pool, &verdict->other_sites));
    outcome.headline.sentence = hpa_buffer_string(pool, &message);
    return outcome;
}

/* ---- All budgets ---- */

size_t hpa_count_results(const hpa_outcomes *outcomes, hpa_result result)
{
    size_t count = 0;
    HPA_EACH (outcome, *outcomes)
        count += outcome->verdict->result == result;
    return count;
}

static hpa_cell limit_cell(hpa_pool *pool, const hpa_verdict *verdict)
{
    hpa_cell cell = hpa_quantity_cell(pool, unit_of(verdict), verdict->limit);
    if (cell.kind == HPA_CELL_INTEGER && !verdict->budget.is_growth)
        cell.integer = verdict->budget.amount;
    return cell;
}

/* People see the upper bound where it is above the value. */
static void add_bounds_cells(hpa_table *table, const hpa_verdict *verdict)
{
    hpa_pool *pool = table->pool;
    hpa_range bounds = verdict->bounds;
    hpa_cell upper =
        hpa_cell_if(!isinf(bounds.upper),
                    hpa_quantity_cell(pool, unit_of(verdict), ceil(fmin(bounds.upper, 1e300))));
    hpa_add_cell(table, "lower-bound", NULL, HPA_JSON_ONLY,
                 hpa_quantity_cell(pool, unit_of(verdict), bounds.lower));
    hpa_add_cell(table, "upper-bound", NULL, HPA_JSON_ONLY, upper);
    hpa_add_cell(
        table, NULL, "At most", HPA_RIGHT | HPA_OPTIONAL,
        hpa_cell_if(bounds.upper > verdict->values[HPA_NEWER], hpa_toned(HPA_FAINT, upper)));
}

static void add_budget_row(hpa_table *table, const hpa_outcome *outcome)
{
    static const struct {
        const char *shown, *name;
    } RESULTS[] = {[HPA_KEPT] = {"ok", "kept"},
                   [HPA_UNDECIDED] = {"unknown", "undecided"},
                   [HPA_EXCEEDED] = {"FAIL", "exceeded"}};
    hpa_pool *pool = table->pool;
    const hpa_verdict *verdict = outcome->verdict;
    const hpa_measure *unit = unit_of(verdict);
    hpa_cell result = hpa_flag_cell(verdict->result == HPA_KEPT, NULL);
    result.text = RESULTS[verdict->result].shown;
    hpa_begin_row(table);
    hpa_add_cell(table, "passed", "Result", 0,
                 hpa_toned(verdict->result == HPA_KEPT ? HPA_GOOD : HPA_BAD, result));
    hpa_add_cell(table, "result", NULL, HPA_JSON_ONLY,
                 hpa_text_cell(RESULTS[verdict->result].name));
    hpa_add_cell(table, "budget", "Budget", HPA_NAMES, hpa_text_cell(verdict->budget.text));
    hpa_add_cell(table, "metric", NULL, 0, hpa_text_cell(verdict->budget.name));
    hpa_add_cell(table, "pattern", NULL, 0,
                 hpa_text_cell(verdict->budget.is_per_site ? "*" : verdict->budget.pattern));
    hpa_add_cell(table, "baseline", "Baseline", HPA_RIGHT,
                 hpa_cell_if(verdict->has_baseline,
                             hpa_quantity_cell(pool, unit, verdict->values[HPA_OLD])));
    hpa_add_spread_cells(table, unit, "baseline", verdict->spreads[HPA_OLD]);
    hpa_add_cell(table, "value", "Now", HPA_RIGHT,
                 hpa_quantity_cell(pool, unit, verdict->values[HPA_NEWER]));
    hpa_add_spread_cells(table, unit, "value", verdict->spreads[HPA_NEWER]);
    add_bounds_cells(table, verdict);
    hpa_add_cell(table, "limit", "Limit", HPA_RIGHT, limit_cell(pool, verdict));
    hpa_add_cell(table, "noise", "Noise", HPA_RIGHT | HPA_OPTIONAL | HPA_JSON_ONLY,
                 hpa_cell_if(verdict->noise > 0, hpa_quantity_cell(pool, unit, verdict->noise)));
    hpa_add_cell(table, "message", NULL, 0, hpa_text_cell(outcome->headline.sentence));
    hpa_add_cell(table, "basis", NULL, HPA_JSON_ONLY, hpa_text_cell(verdict->basis));
    hpa_add_cause_fields(table, outcome->headline.site, &outcome->headline.cause);
}

/* Two budgets on one figure share a table of causes. */
static bool repeats_causes(const hpa_outcomes *outcomes, const hpa_outcome *outcome)
{
    const hpa_verdict *own = outcome->verdict;
    for (const hpa_outcome *earlier = outcomes->items; earlier < outcome; earlier++)
        if (earlier->causes && hpa_same(earlier->verdict->budget.name, own->budget.name)
            && hpa_same(earlier->verdict->budget.pattern, own->budget.pattern)
            && hpa_same(earlier->verdict->site, own->site))
            return true;
    return false;
}

static void add_messages(hpa_document *document, const hpa_outcomes *outcomes, hpa_result result)
{
    HPA_EACH (outcome, *outcomes) {
        if (outcome->verdict->result != result)
            continue;
        hpa_add_block(document, (hpa_block){.kind = HPA_BLOCK_FINDING,
                                            .tone = HPA_BAD,
                                            .text = outcome->headline.sentence});
        if (outcome->causes && !repeats_causes(outcomes, outcome))
            hpa_add_table(document, outcome->causes);
    }
}

/* How several runs became one figure. NULL if there is one on each side. */
static const char *runs_text(hpa_pool *pool, const hpa_verdict *verdict)
{
    size_t old = verdict->spreads[HPA_OLD].runs, newer = verdict->spreads[HPA_NEWER].runs;
    if (!verdict->budget.is_growth)
        return newer > 1 ? hpa_format(pool,
                                      "A limit holds for every run, so the worst of the %zu "
                                      "is shown.",
                                      newer)
                         : NULL;
    if (old <= 1 && newer <= 1)
        return NULL;
    if (verdict->unrelated)
        return "The runs are not known to be repeats, so the highest new one is compared with the "
               "lowest old one.";
    return hpa_format(pool, "%s.", hpa_runs_text(pool, old, newer));
}

/* How the figures were found, each way once. */
static void add_bases(hpa_document *document, const hpa_outcomes *outcomes)
{
    hpa_interner told = {0};
    HPA_EACH (outcome, *outcomes) {
        const char *texts[] = {outcome->verdict->basis,
                               runs_text(document->pool, outcome->verdict)};
        for (size_t i = 0; i < HPA_COUNT(texts); i++) {
            size_t known = told.keys.count;
            if (texts[i] && hpa_intern(document->pool, &told, hpa_text_of(texts[i])) == known)
                hpa_add_paragraph(document, HPA_FAINT, "%s", texts[i]);
        }
    }
}

static const char *title_of(hpa_pool *pool, size_t count, size_t exceeded, size_t undecided)
{
    const char *budgets = hpa_counted(pool, count, "memory budget");
    if (exceeded && undecided)
        return hpa_format(pool, "%zu of %s exceeded, %zu unknown", exceeded, budgets, undecided);
    if (exceeded)
        return hpa_format(pool, "%zu of %s exceeded", exceeded, budgets);
    if (undecided == count)
        return hpa_format(pool, "%s could not be judged", budgets);
    return undecided ? hpa_format(pool, "%zu of %s could not be judged", undecided, budgets)
                     : hpa_format(pool, "%s kept", budgets);
}

hpa_document *hpa_check_view(const hpa_input *input, const hpa_outcomes *outcomes)
{
    hpa_pool *pool = input->pool;
    size_t exceeded = hpa_count_results(outcomes, HPA_EXCEEDED),
           undecided = hpa_count_results(outcomes, HPA_UNDECIDED);
    hpa_document *document =
        hpa_start_document(input, title_of(pool, outcomes->count, exceeded, undecided));
    hpa_add_field(document->fields, "passed", hpa_flag_cell(!exceeded && !undecided, NULL));
    add_messages(document, outcomes, HPA_EXCEEDED);
    add_messages(document, outcomes, HPA_UNDECIDED);
    hpa_table *table = hpa_table_new(pool);
    HPA_EACH (outcome, *outcomes)
        add_budget_row(table, outcome);
    hpa_add_table(document, table);
    add_bases(document, outcomes);
    document->data = table;
    document->data_key = "budgets";
    return document;
}
