#include "report/page.h"

#include "base/unicode.h"
#include "report/svg.h"
#include "report/templates.h"

enum { LONGEST_TEXT = 1024, LONGEST_NAME = 120, SHORTEST_CUT = 64 };

/* A longer word may be broken across lines; a shorter one fits any screen. */
enum { LONGEST_UNBROKEN = 40 };

static void write_asset(const hpa_page *page, const char *element, hpa_text content)
{
    hpa_html_open(page, element, NULL);
    hpa_markup_raw(page->markup, content);
    hpa_html_close(page);
}

static void write_style(const hpa_page *page)
{
    if (!page->has_separate_assets) {
        write_asset(page, "style", hpa_report_css);
        return;
    }
    hpa_html_open(page, "link", NULL);
    hpa_html_attribute(page, "rel", "stylesheet");
    hpa_html_attribute(page, "href", HPA_STYLESHEET_NAME);
    hpa_close_empty_element(page->markup);
}

static void write_script(const hpa_page *page)
{
    if (!page->has_separate_assets) {
        write_asset(page, "script", hpa_report_js);
        return;
    }
    hpa_html_open(page, "script", NULL);
    hpa_html_attribute(page, "src", HPA_SCRIPT_NAME);
    hpa_html_close(page);
}

void hpa_write_page(hpa_page *page, hpa_output *output, const char *title, hpa_body_writer *body,
                    const void *context)
{
    page->markup = hpa_markup_new(output);
    hpa_text rest = hpa_report_html, literal, marker;
    while (hpa_take_field(&rest, "{{", &literal)) {
        hpa_markup_raw(page->markup, literal);
        if (!hpa_take_field(&rest, "}}", &marker))
            break;
        if (hpa_equals(marker, "title"))
            hpa_html_element(page, "title", NULL, hpa_format(page->pool, "%s – hpanalyze", title));
        else if (hpa_equals(marker, "style"))
            write_style(page);
        else if (hpa_equals(marker, "script"))
            write_script(page);
        else if (hpa_equals(marker, "version"))
            hpa_html_element(page, "span", NULL, hpa_version());
        else
            body(page, context);
    }
    hpa_markup_flush(page->markup);
}

size_t hpa_page_limit(const hpa_page *page, size_t usual)
{
    return hpa_user_limits_rows(page->options->limits) ? SIZE_MAX
                                                       : HPA_MAX(usual >> page->halvings, 1);
}

void hpa_html_open(const hpa_page *page, const char *name, const char *class)
{
    hpa_open_element(page->markup, name);
    hpa_attribute(page->markup, "class", class);
}

void hpa_html_close(const hpa_page *page)
{
    hpa_close_element(page->markup);
}

void hpa_html_attribute(const hpa_page *page, const char *attribute, const char *value)
{
    hpa_attribute(page->markup, attribute, value);
}

static const char *within(const hpa_page *page, const char *text, size_t usual_bytes)
{
    return hpa_abridged(page->pool, text, HPA_MAX(usual_bytes >> page->halvings, SHORTEST_CUT));
}

void hpa_html_text(const hpa_page *page, const char *text)
{
    hpa_markup_text(page->markup, within(page, text, LONGEST_TEXT));
}

const char *hpa_short_text(const hpa_page *page, const char *text)
{
    return within(page, text, 2 * (size_t)LONGEST_NAME);
}

void hpa_html_element(const hpa_page *page, const char *name, const char *class, const char *text)
{
    if (!text)
        return;
    hpa_html_open(page, name, class);
    hpa_html_text(page, text);
    hpa_html_close(page);
}

void hpa_html_link(const hpa_page *page, const char *href, const char *class, const char *text)
{
    hpa_html_open(page, href ? "a" : "span", class);
    hpa_html_attribute(page, "href", href);
    hpa_html_text(page, text);
    hpa_html_close(page);
}

void hpa_write_remark(const hpa_page *page, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = hpa_format_list(page->pool, format, arguments);
    va_end(arguments);
    hpa_html_open(page, "p", "remark");
    hpa_markup_text(page->markup, hpa_abridged(page->pool, text, LONGEST_TEXT));
    hpa_html_close(page);
}

const char *hpa_tone_class(hpa_tone tone)
{
    static const char *const CLASSES[] = {
        [HPA_STRONG] = "strong", [HPA_FAINT] = "faint", [HPA_BAD] = "bad", [HPA_GOOD] = "good"};
    return CLASSES[tone];
}

bool hpa_cuts_name(const hpa_page *page, const char *name)
{
    return !page->has_full_names && strlen(name) > LONGEST_NAME;
}

const char *hpa_wrapping_class(const hpa_page *page, const char *class, const char *text)
{
    return text && strlen(hpa_printable(page->pool, text)) > LONGEST_UNBROKEN
               ? hpa_format(page->pool, "%s wraps", class)
               : class;
}

void hpa_write_function_as(const hpa_page *page, hpa_symbol_id id, const char *name)
{
    const hpa_symbol *symbol = &page->input->selection->symbols.items[id];
    const char *link = page->links ? page->links[id] : NULL;
    name = hpa_trim(hpa_text_of(name)).length ? name : "(blank name)";
    /* A name may be cut short where its link leads to the whole of it. */
    hpa_html_link(
        page, link,
        hpa_wrapping_class(page, symbol->kind == HPA_SYMBOL_CODE ? "fn" : "fn faint", name),
        link && hpa_cuts_name(page, name) ? within(page, name, LONGEST_NAME) : name);
}

void hpa_write_function(const hpa_page *page, hpa_symbol_id id)
{
    hpa_paint paint;
    if (hpa_paint_of(page->analyses, id, &paint))
        hpa_write_swatch(page->markup, page->pool, paint);
    hpa_write_function_as(page, id, page->input->selection->symbols.items[id].shown);
}

void hpa_write_place(const hpa_page *page, const char *text, const char *file, uint32_t line)
{
    if (text)
        hpa_html_link(page, hpa_place_link(page->sources, file, line),
                      hpa_wrapping_class(page, "place", text), within(page, text, LONGEST_NAME));
}

static hpa_text target_key(const hpa_page *page, const char *part, uint64_t subject)
{
    return hpa_text_of(hpa_format(page->pool, "%s %" PRIu64, part, subject));
}

void hpa_add_target(const hpa_page *page, const char *part, uint64_t subject, const char *id)
{
    hpa_targets *targets = page->targets;
    if (targets
        && hpa_intern(page->pool, &targets->keys, target_key(page, part, subject))
               == targets->links.count)
        HPA_PUSH(page->pool, targets->links, hpa_format(page->pool, "#%s", id));
}

const char *hpa_find_target(const hpa_page *page, const char *part, uint64_t subject)
{
    uint32_t index = hpa_interner_find(&page->targets->keys, target_key(page, part, subject));
    return index == HPA_NONE ? NULL : page->targets->links.items[index];
}

void hpa_open_fold(const hpa_page *page, const char *class, const char *summary)
{
    hpa_html_open(page, "details", class);
    hpa_html_element(page, "summary", NULL, summary);
}

void hpa_link_with_metric(const hpa_page *page, const char *metric)
{
    for (size_t i = 0; page->analyses && i < page->analyses->breakdown_count; i++)
        if (hpa_same(page->analyses->breakdowns[i].measure.name, metric))
            hpa_html_attribute(
                page, "data-address",
                hpa_format(page->pool, "metric=%s", i ? hpa_url_path(page->pool, metric) : ""));
}

void hpa_open_pane(const hpa_page *page, hpa_pane pane)
{
    hpa_html_open(page, "details", "pane");
    hpa_html_attribute(page, "data-parameter", pane.parameter);
    hpa_html_attribute(page, "data-key", pane.key);
    hpa_link_with_metric(page, pane.metric);
    hpa_html_attribute(page, "open", pane.is_first ? "" : NULL);
    hpa_html_element(page, "summary", NULL, pane.label);
    /* A browser opens a closed fold for an anchor inside it, but not for its own. */
    hpa_html_open(page, "div", NULL);
    hpa_html_attribute(page, "id", hpa_format(page->pool, "%s-%s", pane.part, pane.key));
}

void hpa_open_metric_pane(const hpa_page *page, const char *part, const hpa_breakdown *breakdown)
{
    hpa_open_pane(page, (hpa_pane){.part = part,
                                   .key = breakdown->measure.name,
                                   .parameter = "metric",
                                   .label = hpa_measure_title(&breakdown->measure),
                                   .is_first = breakdown == page->analyses->breakdowns});
}

void hpa_close_pane(const hpa_page *page)
{
    hpa_html_close(page);
    hpa_html_close(page);
}

void hpa_write_breakdown_panes(const hpa_page *page, const char *part,
                               void (*write)(const hpa_page *, const hpa_breakdown *))
{
    hpa_html_open(page, "div", "panes");
    for (size_t i = 0; i < page->analyses->breakdown_count; i++) {
        const hpa_breakdown *breakdown = &page->analyses->breakdowns[i];
        hpa_open_metric_pane(page, part, breakdown);
        write(page, breakdown);
        hpa_close_pane(page);
    }
    hpa_html_close(page);
}

const char *hpa_measure_caption(const hpa_measure *measure)
{
    return hpa_format(measure->selection->pool, "%s %s",
                      hpa_rounded_cell(measure, measure->total).text, hpa_measure_phrase(measure));
}

void hpa_write_legend_entry(const hpa_page *page, hpa_paint paint, const char *text)
{
    hpa_html_open(page, "li", NULL);
    hpa_write_swatch(page->markup, page->pool, paint);
    hpa_html_element(page, "span", NULL, text);
    hpa_html_close(page);
}
