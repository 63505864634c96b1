#include "report/prose.h"

#include "base/unicode.h"

#include <cmark.h>
#include <stdlib.h>

enum { SECTION_LEVEL = 2, DEEPEST_LEVEL = 6 };

typedef HPA_VEC(cmark_node *) nodes;
typedef HPA_VEC(hpa_text) text_lines;

static void free_node(void *node)
{
    cmark_node_free(node);
}

static void free_iterator(void *iterator)
{
    cmark_iter_free(iterator);
}

/* cmark lets control characters through, and HTML allows none. */
static hpa_text printable_lines(hpa_pool *pool, hpa_text rest)
{
    hpa_buffer text = {0};
    for (hpa_text line; hpa_take_field(&rest, "\n", &line);) {
        line.length -= hpa_ends(line, "\r");
        hpa_append_format(pool, &text, "%s\n", hpa_printable(pool, hpa_without_tabs(pool, line)));
    }
    return hpa_buffer_text(&text);
}

/* An image would be fetched as the report opens. Inside a link, only its description is left. */
static void replace_image(hpa_pool *pool, cmark_node *image, bool is_in_link)
{
    cmark_node *stand_in = cmark_node_new(is_in_link ? CMARK_NODE_CUSTOM_INLINE : CMARK_NODE_LINK);
    if (!stand_in || !cmark_node_replace(image, stand_in))
        hpa_fail_for_memory(pool);
    hpa_own(pool, image, free_node);
    if (!is_in_link)
        cmark_node_set_url(stand_in, cmark_node_get_url(image));
    if (!cmark_node_first_child(image)) {
        cmark_node *text = cmark_node_new(CMARK_NODE_TEXT);
        cmark_node_set_literal(text, "image");
        cmark_node_append_child(stand_in, text);
    }
    for (cmark_node *child; (child = cmark_node_first_child(image));)
        if (!cmark_node_append_child(stand_in, child))
            cmark_node_free(child);
}

/* cmark would drop raw HTML, and with it the "<int>" of std::vector<int>. It is shown as text. */
static void replace_html(hpa_pool *pool, cmark_node *html)
{
    bool is_block = cmark_node_get_type(html) == CMARK_NODE_HTML_BLOCK;
    cmark_node *text = cmark_node_new(is_block ? CMARK_NODE_CODE_BLOCK : CMARK_NODE_TEXT);
    if (!text || !cmark_node_replace(html, text))
        hpa_fail_for_memory(pool);
    hpa_own(pool, html, free_node);
    cmark_node_set_literal(text, cmark_node_get_literal(html));
}

/* "|---|:-:|", which follows the headings of a table in GitHub's Markdown. */
static bool is_table_rule(hpa_text line)
{
    line = hpa_trim(line);
    for (size_t i = 0; i < line.length; i++)
        if (!strchr("|-: ", line.data[i]))
            return false;
    return hpa_find(line, "|") && hpa_find(line, "-");
}

/* CommonMark has no tables, and would join the rows of one in a line. A paragraph that holds one is
 * shown as it was typed, in a fixed-width font. `lines` are those of the whole text. */
static void keep_table(hpa_pool *pool, cmark_node *paragraph, const text_lines *lines)
{
    size_t first = (size_t)cmark_node_get_start_line(paragraph) - 1,
           end = (size_t)cmark_node_get_end_line(paragraph);
    hpa_buffer typed = {0};
    bool is_table = false;
    for (size_t i = first; lines->items && i < HPA_MIN(end, lines->count); i++) {
        is_table = is_table || (i > first && is_table_rule(lines->items[i]));
        hpa_append(pool, &typed, lines->items[i]);
        hpa_append_string(pool, &typed, "\n");
    }
    if (!is_table)
        return;
    cmark_node *block = cmark_node_new(CMARK_NODE_CODE_BLOCK);
    if (!block || !cmark_node_replace(paragraph, block))
        hpa_fail_for_memory(pool);
    hpa_own(pool, paragraph, free_node);
    cmark_node_set_literal(block, hpa_buffer_string(pool, &typed));
}

static void adapt(hpa_pool *pool, cmark_node *document, hpa_text source)
{
    cmark_iter *iterator = hpa_own(pool, cmark_iter_new(document), free_iterator);
    nodes images = {0}, linked_images = {0}, markup = {0}, paragraphs = {0};
    int level = SECTION_LEVEL, open_links = 0;
    for (cmark_event_type event; (event = cmark_iter_next(iterator)) != CMARK_EVENT_DONE;) {
        cmark_node *node = cmark_iter_get_node(iterator);
        cmark_node_type type = cmark_node_get_type(node);
        if (type == CMARK_NODE_IMAGE && event == CMARK_EVENT_ENTER)
            HPA_PUSH(pool, *(open_links ? &linked_images : &images), node);
        if (type == CMARK_NODE_HTML_BLOCK || type == CMARK_NODE_HTML_INLINE)
            HPA_PUSH(pool, markup, node);
        if (type == CMARK_NODE_PARAGRAPH && event == CMARK_EVENT_ENTER)
            HPA_PUSH(pool, paragraphs, node);
        if (type == CMARK_NODE_IMAGE || type == CMARK_NODE_LINK)
            open_links += event == CMARK_EVENT_ENTER ? 1 : -1;
        if (type == CMARK_NODE_HEADING && event == CMARK_EVENT_ENTER) {
            level = HPA_MIN(level + 1, cmark_node_get_heading_level(node) + SECTION_LEVEL);
            cmark_node_set_heading_level(node, HPA_MIN(level, DEEPEST_LEVEL));
        }
    }
    HPA_EACH (html, markup)
        replace_html(pool, *html);
    HPA_EACH (image, images)
        replace_image(pool, *image, false);
    HPA_EACH (image, linked_images)
        replace_image(pool, *image, true);
    text_lines lines = {0};
    for (hpa_text line; hpa_take_field(&source, "\n", &line);)
        HPA_PUSH(pool, lines, line);
    HPA_EACH (paragraph, paragraphs)
        keep_table(pool, *paragraph, &lines);
}

void hpa_write_prose(const hpa_page *page, hpa_text markdown)
{
    hpa_pool *scratch = hpa_pool_new(page->pool);
    hpa_text text = printable_lines(scratch, markdown);
    cmark_node *document = hpa_own(
        scratch, cmark_parse_document(text.data, text.length, CMARK_OPT_DEFAULT), free_node);
    adapt(scratch, document, text);
    /* Without CMARK_OPT_UNSAFE, cmark empties links that run scripts. */
    char *html = hpa_own(scratch, cmark_render_html(document, CMARK_OPT_DEFAULT), free);
    hpa_html_open(page, "div", "prose");
    hpa_markup_raw(page->markup, hpa_text_of(html));
    hpa_html_close(page);
    hpa_pool_free(scratch);
}
