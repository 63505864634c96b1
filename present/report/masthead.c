#include "report/masthead.h"

#include "base/stream.h"
#include "base/text_file.h"
#include "transform/filter_text.h"
#include "views/selection_notes.h"

static void write_header(const hpa_page *page, const hpa_masthead *masthead)
{
    hpa_html_open(page, "header", "masthead");
    hpa_html_open(page, "p", "brand");
    hpa_html_text(page, "hpanalyze");
    if (masthead->links_to_index)
        hpa_html_link(page, HPA_INDEX_NAME, NULL, "All profiles");
    hpa_html_close(page);
    hpa_html_element(page, "h1", NULL, masthead->title);
    hpa_html_open(page, "ul", "details");
    HPA_EACH (detail, masthead->details)
        hpa_html_element(page, "li", NULL, *detail);
    hpa_html_close(page);
    hpa_html_close(page);
}

static void write_navigation(const hpa_page *page, const hpa_section_links *sections)
{
    hpa_html_open(page, "nav", NULL);
    hpa_html_attribute(page, "aria-label", "Sections");
    hpa_html_open(page, "div", NULL);
    hpa_html_open(page, "ul", NULL);
    HPA_EACH (section, *sections) {
        hpa_html_open(page, "li", NULL);
        hpa_html_link(page, hpa_format(page->pool, "#%s", section->id), NULL, section->label);
        hpa_html_close(page);
    }
    hpa_html_close(page);
    hpa_html_close(page);
    hpa_html_close(page);
}

const char *hpa_scope_text(const hpa_input *input)
{
    hpa_pool *pool = input->pool;
    hpa_buffer text = {0};
    const char *filter = hpa_filter_text(pool, input->selection);
    if (hpa_is_span(input->profile))
        hpa_append_format(pool, &text, "only the span %s", hpa_span_text(pool, input->profile));
    if (filter)
        hpa_append_item(pool, &text, "; ", hpa_format(pool, HPA_SELECTED_ONLY " (%s)", filter));
    return text.count ? hpa_buffer_string(pool, &text) : NULL;
}

void hpa_name_baseline(hpa_pool *pool, hpa_masthead *masthead, const char *path)
{
    if (path)
        HPA_PUSH(pool, masthead->details,
                 hpa_format(pool, "compared with %s", hpa_input_name(path)));
}

void hpa_open_main(const hpa_page *page, const hpa_masthead *masthead)
{
    write_header(page, masthead);
    write_navigation(page, &masthead->sections);
    hpa_html_open(page, "main", NULL);
    if (masthead->warnings)
        HPA_EACH (warning, *masthead->warnings)
            hpa_html_element(page, "p", "warning", warning->message);
}

void hpa_open_section(const hpa_page *page, const char *id, const char *heading, const char *lead)
{
    hpa_markup_raw(page->markup, hpa_text_of("\n"));
    hpa_html_open(page, "section", NULL);
    hpa_html_attribute(page, "id", id);
    hpa_html_open(page, "header", NULL);
    hpa_html_element(page, "h2", NULL, heading);
    hpa_html_element(page, "p", NULL, lead);
    hpa_html_close(page);
}

const char *hpa_page_title(const hpa_report_options *options, const char *usual)
{
    return hpa_trim(hpa_text_of(options->title)).length ? options->title
           : hpa_trim(hpa_text_of(usual)).length        ? usual
                                                        : "Heap profile";
}

hpa_text hpa_read_notes(hpa_pool *pool, const hpa_report_options *options)
{
    return options->notes_path ? hpa_read_text_file(pool, options->notes_path) : hpa_text_of("");
}
