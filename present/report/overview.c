#include "report/overview.h"

#include "api/sites.h"
#include "report/baseline.h"
#include "report/owners_section.h"
#include "report/tables.h"
#include "views/change.h"
#include "views/findings.h"
#include "views/headline.h"

static void write_figure_change(const hpa_page *page, const char *metric)
{
    const hpa_analyses *analyses = page->analyses;
    for (size_t i = 0; i < analyses->breakdown_count; i++) {
        const hpa_breakdown *breakdown = &analyses->breakdowns[i];
        if (!breakdown->diff || !hpa_same(breakdown->measure.name, metric))
            continue;
        hpa_change change = hpa_whole_change(breakdown->diff);
        hpa_cell cell = hpa_difference_cell(breakdown->diff, change);
        const char *percent = hpa_change_percent(page->pool, change.old, change.newer);
        hpa_html_element(page, "small", hpa_tone_class(cell.tone),
                         percent                      ? percent
                         : change.old == change.newer ? "unchanged"
                                                      : cell.text);
    }
}

static void write_figures(const hpa_page *page)
{
    const hpa_table *table =
        hpa_headline_table(page->input, page->options->heap_admin, page->analyses->own_peak,
                           page->analyses->spacetime);
    hpa_html_open(page, "dl", "figures");
    for (size_t row = 0; row < table->row_count; row++) {
        hpa_html_open(page, "div", NULL);
        hpa_html_element(page, "dt", NULL, hpa_cell_at(table, row, 0)->text);
        hpa_html_open(page, "dd", "value");
        hpa_html_text(page, hpa_cell_at(table, row, 1)->text);
        write_figure_change(page, hpa_keyed_cell(table, row, "metric")->text);
        hpa_html_close(page);
        hpa_html_element(page, "dd", NULL, hpa_cell_at(table, row, 2)->text);
        hpa_html_close(page);
    }
    hpa_html_close(page);
}

/* The line to look at first. Memory that has no function to blame does not count. */
static void write_largest_site(const hpa_page *page)
{
    const hpa_breakdown *breakdown = page->analyses->breakdowns;
    const hpa_measure *measure = &breakdown->measure;
    const hpa_site_entry *site =
        hpa_sites_at(hpa_list_sites(measure, breakdown->sites,
                                    (hpa_row_limits){.top = {.is_given = true, .value = 1}}),
                     0);
    if (!site || !site->function || site->function->kind)
        return;
    const hpa_site_cause *cause = site->cause;
    hpa_html_open(page, "p", "largest-site");
    hpa_link_with_metric(page, measure->name);
    hpa_html_element(page, "span", "faint", "Largest site");
    hpa_write_function(page, site->function->id);
    hpa_write_place(page, hpa_cause_place(page->pool, cause), cause->file, cause->line);
    hpa_html_text(
        page, hpa_format(page->pool, " has %s %s (%s)", hpa_rounded_cell(measure, site->value).text,
                         hpa_measure_phrase(measure),
                         hpa_percent(page->pool, hpa_ratio(site->value, measure->total))));
    if (cause->caller)
        hpa_html_text(page, hpa_format(page->pool, ", called from %s%s",
                                       hpa_short_text(page, cause->caller),
                                       hpa_others_text(page->pool, cause->callers, "other")));
    hpa_html_text(page, ".");
    hpa_html_close(page);
}

static const char *evidence_section(const hpa_finding *finding)
{
    static const char *const SECTIONS[] = {[HPA_SHOWN_IN_TREE] = "tree",
                                           [HPA_SHOWN_IN_SITES] = "top",
                                           [HPA_SHOWN_IN_SIZES] = "bins",
                                           [HPA_SHOWN_IN_SNAPSHOTS] = "timeline"};
    return finding->evidence.kind ? SECTIONS[finding->evidence.kind] : finding->command;
}

/* The row or the context that has the finding's figure. NULL if the page does not show it. */
static const char *evidence_target(const hpa_page *page, const hpa_finding *finding,
                                   const char *metric)
{
    const hpa_finding_link *evidence = &finding->evidence;
    const char *part = evidence_section(finding);
    if (evidence->kind == HPA_SHOWN_BY_COMMAND)
        return finding->symbol ? hpa_find_target(page, part, finding->symbol)
                               : hpa_find_target(page, finding->code, 0);
    if (evidence->kind == HPA_SHOWN_IN_SNAPSHOTS)
        part = "snapshots";
    if (evidence->kind == HPA_SHOWN_IN_TREE || evidence->kind == HPA_SHOWN_IN_SITES)
        part = hpa_format(page->pool, "%s-%s", part, evidence->rows ? finding->code : metric);
    const char *target = hpa_find_target(page, part, evidence->subject);
    /* A site under the threshold has no context, but the root of such a tree has the sum. */
    return target || !evidence->rows ? target : hpa_find_target(page, part, HPA_SYMBOL_ROOT);
}

static void write_evidence(const hpa_page *page, const hpa_finding *finding,
                           const hpa_section_links *sections)
{
    const char *metric = finding->evidence.metric ? finding->evidence.metric
                                                  : page->analyses->breakdowns[0].measure.name;
    hpa_html_open(page, "p", "evidence");
    hpa_link_with_metric(page, metric);
    HPA_EACH (section, *sections) {
        if (!hpa_same(section->id, evidence_section(finding)))
            continue;
        const char *target = evidence_target(page, finding, metric);
        hpa_html_link(page, target ? target : hpa_format(page->pool, "#%s", section->id), NULL,
                      section->label);
    }
    if (finding->symbol) {
        hpa_html_open(page, "span", NULL);
        hpa_write_function(page, finding->symbol);
        hpa_html_close(page);
    }
    if (finding->command)
        hpa_html_element(page, "code", "command", hpa_command_of_finding(page->input, finding));
    hpa_html_close(page);
}

void hpa_write_overview(const hpa_page *page, const hpa_findings *findings,
                        const hpa_section_links *sections)
{
    write_figures(page);
    write_largest_site(page);
    hpa_write_owners(page);
    if (!findings->count)
        return;
    hpa_html_open(page, "ul", "findings");
    HPA_EACH (finding, *findings) {
        hpa_html_open(page, "li", finding->is_urgent ? "urgent" : NULL);
        hpa_html_attribute(page, "data-code", finding->code);
        hpa_html_element(page, "p", NULL, finding->message);
        write_evidence(page, finding, sections);
        hpa_html_close(page);
    }
    hpa_html_close(page);
}
