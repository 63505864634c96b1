#include "views/check.h"

#include "render/markup.h"
#include "render/text_table.h"
#include "views/cause_cells.h"
#include "views/change.h"

#include <math.h>

enum { USUAL_CAUSES = 5 };

static const char *limit_text(const hpa_input *input, const hpa_verdict *verdict)
{
    const hpa_budget *budget = &verdict->budget;
    if (budget->is_percentage)
        return hpa_format(input->pool, "%g%%", budget->percent);
    return hpa_amount_text(input->pool, input->profile, verdict->measures[HPA_NEWER].dimension,
                           (double)budget->amount);
}

static hpa_table *largest_sites(const hpa_input *input, const hpa_measure *measure, hpa_sites sites)
{
    hpa_table *table = hpa_table_new(input->pool);
    HPA_EACH (site, sites) {
        hpa_begin_row(table);
        hpa_add_cell(table, NULL, "Share", HPA_RIGHT,
                     hpa_share_cell(input->pool, site->value, measure->total));
        hpa_add_cell(table, NULL, hpa_measure_title(measure), HPA_RIGHT,
                     hpa_rounded_cell(measure, site->value));
        hpa_add_symbol_cells(table, input->selection, site->symbol, 0, "Site");
        hpa_add_line_cells(table, &site->cause);
        hpa_add_caller_cells(table, &site->cause, "Called from");
    }
    return table;
}

static hpa_sites top_sites(const hpa_measure *measure, hpa_row_limits limits)
{
    hpa_sites sites = hpa_sites_of(measure);
    size_t top = (size_t)hpa_setting_or(limits.top, USUAL_CAUSES);
    sites.count = top ? HPA_MIN(sites.count, top) : sites.count;
    hpa_describe_sites(measure, sites.items, sites.count);
    return sites;
}

hpa_outcome hpa_outcome_of(const hpa_input *input, const hpa_verdict *verdict,
                           hpa_row_limits limits)
{
    hpa_pool *pool = input->pool;
    const hpa_budget *budget = &verdict->budget;
    const hpa_measure *measure = &verdict->measures[HPA_NEWER];
    const char *subject = hpa_metric_table[budget->metric].title;
    if (budget->pattern)
        subject = hpa_format(pool, "%s under '%s'", subject, budget->pattern);
    hpa_outcome outcome = {.verdict = verdict};
    hpa_buffer message = {0};
    if (!budget->is_growth) {
        double value = (double)measure->total * measure->scale;
        hpa_append_format(
            pool, &message, "%s is %s, %s %s the budget of %s.", subject,
            hpa_rounded_cell(measure, measure->total).text,
            hpa_amount_text(pool, input->profile, measure->dimension, fabs(value - verdict->limit)),
            verdict->is_exceeded ? "over" : "under", limit_text(input, verdict));
    }
    hpa_diff diff =
        verdict->has_baseline ? hpa_diff_of(&verdict->measures[HPA_OLD], measure) : (hpa_diff){0};
    if (budget->is_growth
        || (verdict->is_exceeded && diff.totals[HPA_NEWER] > diff.totals[HPA_OLD])) {
        hpa_append_item(
            pool, &message, " ",
            hpa_headline_of_change(&diff, budget->is_growth ? subject : "Since the baseline it")
                .sentence);
        if (budget->is_growth)
            hpa_append_format(pool, &message, " It may grow by %s.", limit_text(input, verdict));
        if (verdict->is_exceeded)
            outcome.causes = hpa_changes_table(&diff, limits, USUAL_CAUSES);
    } else if (verdict->is_exceeded) {
        hpa_sites sites = top_sites(measure, limits);
        hpa_append_format(pool, &message, " %s of it is in %s.",
                          hpa_rounded_cell(measure, sites.items[0].value).text,
                          hpa_cause_phrase(pool,
                                           hpa_plain_name(input->selection, sites.items[0].symbol),
                                           &sites.items[0].cause));
        outcome.causes = largest_sites(input, measure, sites);
    }
    outcome.message = hpa_buffer_string(pool, &message);
    return outcome;
}

static size_t count_exceeded(const hpa_outcomes *outcomes)
{
    size_t exceeded = 0;
    HPA_EACH (outcome, *outcomes)
        exceeded += outcome->verdict->is_exceeded;
    return exceeded;
}

static hpa_cell limit_cell(const hpa_input *input, const hpa_verdict *verdict)
{
    const hpa_measure *measure = &verdict->measures[HPA_NEWER];
    uint64_t whole = !verdict->budget.is_growth ? verdict->budget.amount
                     : verdict->limit < 0x1p64  ? (uint64_t)verdict->limit
                                                : UINT64_MAX;
    hpa_cell cell = measure->metric == HPA_SPACETIME
                        ? hpa_real_cell(input->pool, verdict->limit, NULL)
                        : hpa_integer_cell(input->pool, whole);
    cell.text = hpa_amount_text(input->pool, input->profile, measure->dimension, verdict->limit);
    return cell;
}

static hpa_table *budget_table(const hpa_input *input, const hpa_outcomes *outcomes)
{
    hpa_table *table = hpa_table_new(input->pool);
    HPA_EACH (outcome, *outcomes) {
        const hpa_verdict *verdict = outcome->verdict;
        const hpa_measure *old = &verdict->measures[HPA_OLD],
                          *newer = &verdict->measures[HPA_NEWER];
        hpa_cell result = hpa_flag_cell(!verdict->is_exceeded, NULL);
        result.text = verdict->is_exceeded ? "FAIL" : "ok";
        hpa_begin_row(table);
        hpa_add_cell(table, "passed", "Result", 0,
                     hpa_toned(verdict->is_exceeded ? HPA_BAD : HPA_GOOD, result));
        hpa_add_cell(table, "budget", "Budget", HPA_NAMES, hpa_text_cell(verdict->budget.text));
        hpa_add_cell(table, "metric", NULL, 0, hpa_text_cell(newer->name));
        hpa_add_cell(table, "pattern", NULL, 0, hpa_text_cell(verdict->budget.pattern));
        hpa_add_cell(table, "baseline", "Baseline", HPA_RIGHT,
                     verdict->has_baseline ? hpa_rounded_cell(old, old->total) : (hpa_cell){0});
        hpa_add_cell(table, "value", "Now", HPA_RIGHT, hpa_rounded_cell(newer, newer->total));
        hpa_add_cell(table, "limit", "Limit", HPA_RIGHT, limit_cell(input, verdict));
        hpa_add_cell(table, "message", NULL, 0, hpa_text_cell(outcome->message));
    }
    return table;
}

hpa_document *hpa_check_view(const hpa_input *input, const hpa_outcomes *outcomes)
{
    hpa_pool *pool = input->pool;
    size_t exceeded = count_exceeded(outcomes);
    const char *budgets = hpa_counted(pool, outcomes->count, "memory budget");
    hpa_document *document = hpa_start_document(
        input, exceeded ? hpa_format(pool, "%zu of %s exceeded", exceeded, budgets)
                        : hpa_format(pool, "%s kept", budgets));
    hpa_add_field(document->fields, "passed", hpa_flag_cell(!exceeded, NULL));
    document->data = budget_table(input, outcomes);
    document->data_key = "budgets";
    HPA_EACH (outcome, *outcomes) {
        if (!outcome->causes)
            continue;
        hpa_add_block(
            document,
            (hpa_block){.kind = HPA_BLOCK_FINDING, .tone = HPA_BAD, .text = outcome->message});
        const hpa_outcome *earlier = outcomes->items;
        while (!earlier->causes
               || earlier->verdict->budget.metric != outcome->verdict->budget.metric
               || !hpa_same(earlier->verdict->budget.pattern, outcome->verdict->budget.pattern))
            earlier++;
        if (earlier == outcome)
            hpa_add_table(document, outcome->causes);
    }
    hpa_add_table(document, document->data);
    return document;
}

/* ---- JUnit ---- */

static void write_failure(hpa_markup *markup, hpa_pool *pool, const hpa_outcome *outcome)
{
    /* GitLab shows only the text, so the figures go there too. */
    hpa_terminal terminal = {.output = hpa_output_to_memory(pool), .columns = HPA_USUAL_COLUMNS};
    hpa_render_text_table(&terminal, outcome->causes);
    hpa_open_element(markup, "failure");
    hpa_attribute(markup, "type", "MemoryBudgetExceeded");
    hpa_attribute(markup, "message", outcome->message);
    hpa_markup_text(markup, outcome->message);
    for (hpa_text rest = hpa_buffer_text(&terminal.output->pending), line;
         hpa_take_field(&rest, "\n", &line);) {
        hpa_markup_raw(markup, hpa_text_of("\n"));
        hpa_markup_text(markup, hpa_copy(pool, line));
    }
    hpa_close_element(markup);
}

void hpa_write_junit(hpa_output *output, const hpa_input *input, const hpa_outcomes *outcomes)
{
    static const char *const SUITES[] = {"testsuites", "testsuite"};
    hpa_pool *pool = input->pool;
    hpa_markup *markup = hpa_markup_new(output);
    hpa_markup_raw(markup, hpa_text_of("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"));
    for (size_t i = 0; i < HPA_COUNT(SUITES); i++) {
        hpa_open_element(markup, SUITES[i]);
        hpa_attribute(markup, "name", i ? hpa_input_title(input) : "hpanalyze");
        hpa_attribute(markup, "tests", hpa_format(pool, "%zu", outcomes->count));
        hpa_attribute(markup, "failures", hpa_format(pool, "%zu", count_exceeded(outcomes)));
        hpa_attribute(markup, "errors", "0");
    }
    HPA_EACH (outcome, *outcomes) {
        hpa_markup_raw(markup, hpa_text_of("\n"));
        hpa_open_element(markup, "testcase");
        hpa_attribute(markup, "classname", "hpanalyze");
        hpa_attribute(markup, "name", outcome->verdict->budget.text);
        if (outcome->causes)
            write_failure(markup, pool, outcome);
        hpa_close_empty_element(markup);
    }
    for (size_t i = 0; i < HPA_COUNT(SUITES); i++)
        hpa_close_element(markup);
    hpa_markup_flush(markup);
    hpa_put(output, "\n");
}
