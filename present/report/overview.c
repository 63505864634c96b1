#include "report/overview.h"

#include "report/baseline.h"
#include "report/tables.h"
#include "views/change.h"
#include "views/headline.h"

static void write_figure_change(const hpa_page *page, const char *label)
{
    const hpa_analyses *analyses = page->analyses;
    for (size_t i = 0; i < analyses->breakdown_count; i++) {
        const hpa_breakdown *breakdown = &analyses->breakdowns[i];
        if (!breakdown->diff || !hpa_same(hpa_metric_table[breakdown->measure.metric].title, label))
            continue;
        hpa_change change = hpa_change_between(breakdown->diff, breakdown->diff->totals);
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
    const hpa_table *table = hpa_headline_table(page->input, page->options->heap_admin);
    hpa_html_open(page, "dl", "figures");
    for (size_t row = 0; row < table->row_count; row++) {
        hpa_html_open(page, "div", NULL);
        hpa_html_element(page, "dt", NULL, hpa_cell_at(table, row, 0)->text);
        hpa_html_open(page, "dd", "value");
        hpa_html_text(page, hpa_cell_at(table, row, 1)->text);
        write_figure_change(page, hpa_cell_at(table, row, 0)->text);
        hpa_html_close(page);
        hpa_html_element(page, "dd", NULL, hpa_cell_at(table, row, 2)->text);
        hpa_html_close(page);
    }
    hpa_html_close(page);
}

/* The pane that shows what a finding's option would; NULL if the page has none. */
static const char *tree_pane(const hpa_page *page, hpa_named_option option)
{
    if (hpa_same(option.name, "metric")) {
        hpa_metric metric = hpa_find_metric(hpa_text_of(option.value));
        return metric != HPA_NO_METRIC && hpa_find_breakdown(page->analyses, metric) ? option.value
                                                                                     : NULL;
    }
    for (hpa_tree_filter only = HPA_ONLY_TINY; only < HPA_TREE_FILTERS; only++)
        if (hpa_same(option.name, "only") && hpa_same(option.value, hpa_tree_filter_names[only])
            && hpa_has(page->input->profile, HPA_LIFETIME)
            && hpa_tree_filter_applies(page->input->profile, only))
            return hpa_tree_filter_names[only];
    return NULL;
}

static void write_evidence(const hpa_page *page, const hpa_finding *finding,
                           const hpa_section_links *sections)
{
    hpa_html_open(page, "p", "evidence");
    HPA_EACH (section, *sections) {
        if (!hpa_same(section->id, finding->command))
            continue;
        const char *pane = hpa_same(section->id, "tree") ? tree_pane(page, finding->option) : NULL;
        hpa_html_link(
            page, hpa_format(page->pool, "#%s%s%s", section->id, pane ? "-" : "", pane ? pane : ""),
            NULL, section->label);
    }
    if (finding->symbol) {
        hpa_html_open(page, "span", NULL);
        hpa_write_function(page, finding->symbol);
        hpa_html_close(page);
    }
    if (finding->command)
        hpa_html_element(page, "code", "command",
                         hpa_command_line(page->input, finding->command, finding->option));
    hpa_html_close(page);
}

void hpa_write_overview(const hpa_page *page, const hpa_findings *findings,
                        const hpa_section_links *sections)
{
    write_figures(page);
    if (!findings->count)
        return;
    hpa_html_open(page, "ul", "findings");
    HPA_EACH (finding, *findings) {
        hpa_html_open(page, "li", finding->is_urgent ? "urgent" : NULL);
        hpa_html_element(page, "p", NULL, finding->message);
        write_evidence(page, finding, sections);
        hpa_html_close(page);
    }
    hpa_html_close(page);
}
