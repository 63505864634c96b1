#include "report/source_section.h"

#include "base/unicode.h"
#include "report/tables.h"

enum { LONGEST_LINE = 240, NAMED_CALLERS = 6 };

/* The keys of a figure's cells, as hpa_add_listed_figures gives them. */
typedef struct {
    const char *title, *value, *blocks, *change, *margin;
} column;

static const column COLUMNS[] = {
    {"Own", "self", "self-blocks", "self-change", "none"},
    {"Total", "total", "total-blocks", "total-change", "margin"},
};

/* A cell holds all metrics. The script shows the chosen one. */
static void open_metric(const hpa_page *page, size_t metric)
{
    hpa_html_open(page, "span", "per-metric");
    hpa_html_attribute(page, "data-metric", hpa_format(page->pool, "%zu", metric));
    if (page->analyses->breakdown_count > 1)
        hpa_html_element(page, "small", "metric",
                         hpa_measure_title(&page->analyses->breakdowns[metric].measure));
}

static void write_figure(const hpa_page *page, const hpa_annotator *annotator, size_t metric,
                         const hpa_listed_line *line, const column *which)
{
    hpa_table *cells = hpa_table_new(page->pool);
    hpa_begin_row(cells);
    hpa_add_listed_figures(annotator, cells, line);
    const hpa_cell *value = hpa_keyed_cell(cells, 0, which->value),
                   *blocks = hpa_keyed_cell(cells, 0, which->blocks),
                   *change = hpa_keyed_cell(cells, 0, which->change),
                   *margin = hpa_keyed_cell(cells, 0, which->margin);
    if (!value->text && !change->text)
        return;
    open_metric(page, metric);
    hpa_html_element(page, "small", hpa_tone_class(change->tone), change->text);
    if (blocks->text)
        hpa_html_element(
            page, "small", "blocks",
            hpa_exact_text(page->pool, page->input->profile, HPA_IN_BLOCKS, blocks->integer));
    hpa_html_element(page, "small", NULL, margin->text);
    hpa_html_element(page, "b", NULL, value->text ? value->text : "0");
    hpa_html_close(page);
}

static void write_row(const hpa_page *page, const hpa_source_plan *plan, const char *file,
                      const hpa_source_row *row)
{
    size_t metrics = page->analyses->breakdown_count;
    const hpa_listed_line *any = NULL;
    for (size_t metric = metrics; metric-- > 0;)
        any = row->lines[metric] ? row->lines[metric] : any;
    hpa_html_open(page, "tr", NULL);
    hpa_html_attribute(page, "id", row->id);
    for (const column *which = COLUMNS; which < COLUMNS + HPA_COUNT(COLUMNS); which++) {
        hpa_html_open(page, "td", NULL);
        for (size_t metric = 0; metric < metrics; metric++)
            if (row->lines[metric])
                write_figure(page, &plan->annotators[metric], metric, row->lines[metric], which);
        hpa_html_close(page);
    }
    hpa_html_open(page, "td", NULL);
    const char *number = row->number ? hpa_format(page->pool, "%" PRIu32, row->number) : NULL;
    const char *url = any ? hpa_source_url(page->sources, file, row->number) : NULL;
    if (url)
        hpa_html_link(page, url, NULL, number);
    else
        hpa_html_text(page, number);
    hpa_html_close(page);
    hpa_html_element(page, "td", row->text ? NULL : "faint",
                     row->text ? hpa_abridged(page->pool, row->text, LONGEST_LINE)
                     : any     ? hpa_line_description(page->pool, any)
                               : "…");
    hpa_html_close(page);
}

static void write_part(const hpa_page *page, const hpa_source_plan *plan,
                       const hpa_source_part *part)
{
    hpa_open_table(page, "listing");
    hpa_html_open(page, "thead", NULL);
    hpa_html_open(page, "tr", NULL);
    for (size_t i = 0; i < HPA_COUNT(COLUMNS); i++)
        hpa_html_element(page, "th", NULL, COLUMNS[i].title);
    hpa_html_element(page, "th", NULL, "Line");
    hpa_html_element(page, "th", NULL, part->listing->source->path);
    hpa_html_close(page);
    hpa_html_close(page);
    hpa_html_open(page, "tbody", NULL);
    HPA_EACH (row, part->rows) {
        if (row > part->rows.items && row->text && row->number > row[-1].number + 1)
            write_row(page, plan, NULL, &(hpa_source_row){0});
        write_row(page, plan, part->listing->file, row);
    }
    hpa_html_close(page);
    hpa_close_table(page);
    hpa_html_element(page, "p", "remark bad", part->listing->doubt);
}

static void write_summary(const hpa_page *page, const hpa_source_plan *plan,
                          const hpa_source_entry *entry)
{
    const hpa_listing *listing = entry->parts.items[0].listing;
    hpa_html_open(page, "summary", NULL);
    hpa_html_element(page, "span", "fn wraps",
                     page->input->selection->symbols.items[entry->symbol].shown);
    hpa_html_element(page, "span", "place",
                     hpa_format(page->pool, "%s%s", hpa_base_name(listing->file),
                                listing->doubt ? ", changed?" : ""));
    for (size_t metric = 0; metric < page->analyses->breakdown_count; metric++) {
        const hpa_annotator *annotator = &plan->annotators[metric];
        const hpa_function_lines *function = &annotator->lines[HPA_NEWER][entry->symbol];
        open_metric(page, metric);
        hpa_html_text(page,
                      hpa_format(page->pool, "%s own, %s total",
                                 hpa_rounded_cell(annotator->measure, function->self.value).text,
                                 hpa_rounded_cell(annotator->measure, function->total.value).text));
        hpa_html_close(page);
    }
    hpa_html_close(page);
}

static void write_callers(const hpa_page *page, const hpa_source_entry *entry)
{
    const hpa_selection *selection = page->input->selection;
    hpa_html_open(page, "p", "callers");
    hpa_write_function_as(page, entry->symbol, hpa_plain_name(selection, entry->symbol));
    hpa_html_text(page, entry->callers.count ? " is called from " : " has no recorded caller");
    size_t named = HPA_MIN(entry->callers.count, NAMED_CALLERS);
    for (size_t i = 0; i < named; i++) {
        const hpa_frame *frame = &selection->frames.items[entry->callers.items[i].id];
        hpa_symbol_id caller = selection->symbol_of_frame[entry->callers.items[i].id];
        hpa_html_text(page, i ? ", " : NULL);
        hpa_html_element(page, "span", "fn wraps", hpa_plain_name(selection, caller));
        hpa_write_place(page, hpa_frame_place(page->pool, frame), frame->file, frame->line);
    }
    if (named < entry->callers.count)
        hpa_html_text(
            page, hpa_format(page->pool, " and %s",
                             hpa_counted(page->pool, entry->callers.count - named, "more line")));
    hpa_html_close(page);
}

/* Without the script's tabs, the stylesheet shows the other metrics while this is ticked. */
static void write_metrics_switch(const hpa_page *page)
{
    hpa_html_open(page, "label", "every-metric");
    hpa_html_open(page, "input", NULL);
    hpa_html_attribute(page, "type", "checkbox");
    hpa_close_empty_element(page->markup);
    hpa_html_text(page, " Show every metric");
    hpa_html_close(page);
}

void hpa_write_source(const hpa_page *page, const hpa_source_plan *plan)
{
    HPA_EACH (doubt, plan->doubts)
        hpa_html_element(page, "p", "warning", *doubt);
    if (!plan->entries.count) {
        hpa_write_remark(page, "None of the profile's functions was found under %s.",
                         hpa_option_name(page->pool, "source-root"));
        return;
    }
    hpa_html_open(page, "div", "sources");
    if (page->analyses->breakdown_count > 1)
        write_metrics_switch(page);
    HPA_EACH (entry, plan->entries) {
        hpa_html_open(page, "details", "annotated");
        hpa_html_attribute(page, "open", entry == plan->entries.items ? "" : NULL);
        write_summary(page, plan, entry);
        HPA_EACH (part, entry->parts)
            write_part(page, plan, part);
        write_callers(page, entry);
        hpa_html_close(page);
    }
    hpa_html_close(page);
    if (plan->left_out)
        hpa_write_remark(page, "%s left out; `hpanalyze annotate` shows any.",
                         hpa_counted(page->pool, plan->left_out, "smaller function"));
}
