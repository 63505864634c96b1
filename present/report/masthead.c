#include "report/masthead.h"

#include "base/stream.h"
#include "base/text_file.h"

static void write_header(const hpa_page *page, const hpa_masthead *masthead)
{
    hpa_open(page, "header", "masthead");
    hpa_open(page, "p", "brand");
    hpa_say(page, "hpanalyze");
    if (masthead->links_to_index)
        hpa_link(page, HPA_INDEX_NAME, NULL, "All profiles");
    hpa_close(page);
    hpa_leaf(page, "h1", NULL, masthead->title);
    hpa_open(page, "ul", "details");
    HPA_EACH (detail, masthead->details)
        hpa_leaf(page, "li", NULL, *detail);
    hpa_close(page);
    hpa_close(page);
}

static void write_navigation(const hpa_page *page, const hpa_destinations *sections)
{
    hpa_open(page, "nav", NULL);
    hpa_set(page, "aria-label", "Sections");
    hpa_open(page, "div", NULL);
    hpa_open(page, "ul", NULL);
    HPA_EACH (section, *sections) {
        hpa_open(page, "li", NULL);
        hpa_link(page, hpa_format(page->pool, "#%s", section->id), NULL, section->label);
        hpa_close(page);
    }
    hpa_close(page);
    hpa_close(page);
    hpa_close(page);
}

void hpa_name_baseline(hpa_pool *pool, hpa_masthead *masthead, const char *path)
{
    if (path)
        HPA_PUSH(pool, masthead->details,
                 hpa_format(pool, "compared with %s", hpa_base_name(hpa_input_name(path))));
}

void hpa_open_main(const hpa_page *page, const hpa_masthead *masthead)
{
    write_header(page, masthead);
    write_navigation(page, &masthead->sections);
    hpa_open(page, "main", NULL);
    if (masthead->warnings)
        HPA_EACH (warning, *masthead->warnings)
            hpa_leaf(page, "p", "warning", warning->message);
}

void hpa_open_section(const hpa_page *page, const char *id, const char *heading, const char *lead)
{
    hpa_markup_raw(page->markup, hpa_text_of("\n"));
    hpa_open(page, "section", NULL);
    hpa_set(page, "id", id);
    hpa_open(page, "header", NULL);
    hpa_leaf(page, "h2", NULL, heading);
    hpa_leaf(page, "p", NULL, lead);
    hpa_close(page);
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
