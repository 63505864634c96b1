#include "report/top_sites.h"

#include "report/baseline.h"
#include "report/tables.h"
#include "views/selection_notes.h"
#include "views/site_table.h"

enum { MOST_EXCERPTS = 10, LONGEST_SOURCE_LINE = 240 };

static bool write_excerpt(const hpa_page *page, const hpa_table *sites, size_t row, bool is_open)
{
    const char *file = hpa_keyed_cell(sites, row, "file")->text;
    uint32_t line = (uint32_t)hpa_keyed_cell(sites, row, "line")->integer;
    hpa_excerpt excerpt = hpa_source_excerpt(page->sources, file, line);
    if (!excerpt.lines.count)
        return false;
    hpa_html_open(page, "details", "source");
    hpa_html_attribute(page, "open", is_open ? "" : NULL);
    hpa_html_open(page, "summary", NULL);
    hpa_html_element(page, "span", "fn", hpa_keyed_cell(sites, row, "name")->text);
    hpa_html_element(page, "span", "place",
                     hpa_frame_place(page->pool, &(hpa_frame){.file = file, .line = line}));
    hpa_html_element(page, "span", "faint", hpa_keyed_cell(sites, row, "value")->text);
    hpa_html_close(page);
    hpa_html_open(page, "pre", NULL);
    uint32_t number = excerpt.first_line;
    HPA_EACH (text, excerpt.lines) {
        hpa_html_open(page, number == line ? "mark" : "span", NULL);
        hpa_html_attribute(page, "data-line", hpa_format(page->pool, "%" PRIu32, number++));
        hpa_html_text(page, hpa_abridged(page->pool, *text, LONGEST_SOURCE_LINE));
        hpa_markup_raw(page->markup, hpa_text_of("\n"));
        hpa_html_close(page);
    }
    hpa_html_close(page);
    hpa_html_close(page);
    return true;
}

static void write_sites(const hpa_page *page, const hpa_breakdown *breakdown)
{
    if (!breakdown->sites.count) {
        hpa_write_remark(page, "No stack holds anything %s.",
                         hpa_measure_phrase(&breakdown->measure));
        return;
    }
    const hpa_table *table =
        hpa_site_table(page->input, &breakdown->measure, &breakdown->sites, page->options->limits);
    hpa_html_element(page, "p", "caption", hpa_measure_caption(&breakdown->measure));
    hpa_write_table_with(
        page, hpa_with_site_changes(table, breakdown, "Change"),
        (hpa_table_options){.part = hpa_format(page->pool, "top-%s", breakdown->measure.name)});
    const char *wrappers = hpa_wrappers_line(page->pool, page->input->selection);
    if (wrappers)
        hpa_write_remark(page, "%s", wrappers);
    size_t excerpts = 0;
    for (size_t row = 0; row < table->row_count && excerpts < MOST_EXCERPTS; row++)
        excerpts += write_excerpt(page, table, row, !excerpts);
    if (!excerpts && page->options->source_root)
        hpa_write_remark(page, "None of these lines was found under %s.",
                         hpa_option_name(page->pool, "source-root"));
}

void hpa_write_top_sites(const hpa_page *page)
{
    hpa_write_breakdown_panes(page, "top", write_sites);
}
