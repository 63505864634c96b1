/* The top of the report: headline figures, findings, and the largest sites with their source. */
#include "report/baseline.h"
#include "report/sections.h"
#include "report/tables.h"
#include "views/change.h"
#include "views/headline.h"
#include "views/site_table.h"

enum { MOST_EXCERPTS = 10, LONGEST_SOURCE_LINE = 240 };

static void write_figure_change(const hpa_page *page, const char *label)
{
    const hpa_study *study = page->study;
    for (size_t i = 0; i < study->lens_count; i++) {
        const hpa_lens *lens = &study->lenses[i];
        if (!lens->diff || !hpa_same(hpa_metric_table[lens->measure.metric].title, label))
            continue;
        hpa_change change = hpa_change_between(lens->diff, lens->diff->totals);
        hpa_cell cell = hpa_difference_cell(lens->diff, change);
        const char *percent = hpa_change_percent(page->pool, change.old, change.newer);
        hpa_leaf(page, "small", hpa_tone_class(cell.tone),
                 percent                      ? percent
                 : change.old == change.newer ? "unchanged"
                                              : cell.text);
    }
}

static void write_figures(const hpa_page *page)
{
    const hpa_table *table = hpa_headline_table(page->input, page->options->heap_admin);
    hpa_open(page, "dl", "figures");
    for (size_t row = 0; row < table->row_count; row++) {
        hpa_open(page, "div", NULL);
        hpa_leaf(page, "dt", NULL, hpa_cell_at(table, row, 0)->text);
        hpa_open(page, "dd", "value");
        hpa_say(page, hpa_cell_at(table, row, 1)->text);
        write_figure_change(page, hpa_cell_at(table, row, 0)->text);
        hpa_close(page);
        hpa_leaf(page, "dd", NULL, hpa_cell_at(table, row, 2)->text);
        hpa_close(page);
    }
    hpa_close(page);
}

/* The pane that shows what a finding's option would; NULL if the page has none. */
static const char *tree_pane(const hpa_page *page, hpa_named_option option)
{
    if (hpa_same(option.name, "metric")) {
        hpa_metric metric = hpa_find_metric(hpa_text_of(option.value));
        return metric != HPA_NO_METRIC && hpa_find_lens(page->study, metric) ? option.value : NULL;
    }
    for (hpa_tree_filter only = HPA_ONLY_TINY; only < HPA_TREE_FILTERS; only++)
        if (hpa_same(option.name, "only") && hpa_same(option.value, hpa_tree_filter_names[only])
            && hpa_has(page->input->profile, HPA_LIFETIME)
            && hpa_tree_filter_applies(page->input->profile, only))
            return hpa_tree_filter_names[only];
    return NULL;
}

static void write_evidence(const hpa_page *page, const hpa_finding *finding,
                           const hpa_destinations *sections)
{
    hpa_open(page, "p", "evidence");
    HPA_EACH (section, *sections) {
        if (!hpa_same(section->id, finding->command))
            continue;
        const char *pane = hpa_same(section->id, "tree") ? tree_pane(page, finding->option) : NULL;
        hpa_link(page,
                 hpa_format(page->pool, "#%s%s%s", section->id, pane ? "-" : "", pane ? pane : ""),
                 NULL, section->label);
    }
    if (finding->symbol) {
        hpa_open(page, "span", NULL);
        hpa_write_function(page, finding->symbol);
        hpa_close(page);
    }
    if (finding->command)
        hpa_leaf(page, "code", "command",
                 hpa_command_line(page->input, finding->command, finding->option));
    hpa_close(page);
}

void hpa_write_overview(const hpa_page *page, const hpa_findings *findings,
                        const hpa_destinations *sections)
{
    write_figures(page);
    if (!findings->count)
        return;
    hpa_open(page, "ul", "findings");
    HPA_EACH (finding, *findings) {
        hpa_open(page, "li", finding->is_urgent ? "urgent" : NULL);
        hpa_leaf(page, "p", NULL, finding->message);
        write_evidence(page, finding, sections);
        hpa_close(page);
    }
    hpa_close(page);
}

static bool write_excerpt(const hpa_page *page, const hpa_table *sites, size_t row, bool is_open)
{
    const char *file = hpa_keyed_cell(sites, row, "file")->text;
    uint32_t line = (uint32_t)hpa_keyed_cell(sites, row, "line")->integer;
    hpa_excerpt excerpt = hpa_source_excerpt(page->sources, file, line);
    if (!excerpt.lines.count)
        return false;
    hpa_open(page, "details", "source");
    hpa_set(page, "open", is_open ? "" : NULL);
    hpa_open(page, "summary", NULL);
    hpa_leaf(page, "span", "fn", hpa_keyed_cell(sites, row, "name")->text);
    hpa_leaf(page, "span", "place",
             hpa_frame_place(page->pool, &(hpa_frame){.file = file, .line = line}));
    hpa_leaf(page, "span", "faint", hpa_keyed_cell(sites, row, "value")->text);
    hpa_close(page);
    hpa_open(page, "pre", NULL);
    uint32_t number = excerpt.first_line;
    HPA_EACH (text, excerpt.lines) {
        hpa_open(page, number == line ? "mark" : "span", NULL);
        hpa_set(page, "data-line", hpa_format(page->pool, "%" PRIu32, number++));
        hpa_say(page, hpa_abridged(page->pool, *text, LONGEST_SOURCE_LINE));
        hpa_markup_raw(page->markup, hpa_text_of("\n"));
        hpa_close(page);
    }
    hpa_close(page);
    hpa_close(page);
    return true;
}

static void write_sites(const hpa_page *page, const hpa_lens *lens)
{
    if (!lens->sites.count) {
        hpa_write_remark(page, "No stack holds anything %s.", hpa_measure_phrase(&lens->measure));
        return;
    }
    const hpa_table *table =
        hpa_site_table(page->input, &lens->measure, &lens->sites, page->options->limits);
    hpa_leaf(page, "p", "caption", hpa_measure_caption(&lens->measure));
    hpa_write_table(page, hpa_with_site_changes(table, lens, "Change"));
    size_t excerpts = 0;
    for (size_t row = 0; row < table->row_count && excerpts < MOST_EXCERPTS; row++)
        excerpts += write_excerpt(page, table, row, !excerpts);
    if (!excerpts && page->options->source_root)
        hpa_write_remark(page, "None of these lines was found under %s.",
                         hpa_option_name(page->pool, "source-root"));
}

void hpa_write_top_sites(const hpa_page *page)
{
    hpa_write_lens_panes(page, "top", write_sites);
}
