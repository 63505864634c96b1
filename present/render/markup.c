#include "render/markup.h"

#include "base/libxml2.h"
#include "base/unicode.h"

struct hpa_markup {
    hpa_output *output;
    const hpa_libxml2 *library;
    xmlTextWriterPtr writer;
    hpa_text piece;
    bool has_failed, is_closing;
};

static void write_piece(hpa_pool *pool, void *argument)
{
    (void)pool;
    const hpa_markup *markup = argument;
    hpa_write(markup->output, markup->piece);
}

/* Told of a failure, libxml2 would print it. It is kept instead, and raised once libxml2 returns.
 */
static int take_piece(void *context, const char *data, int length)
{
    hpa_markup *markup = context;
    markup->piece = (hpa_text){data, (size_t)length};
    if (!markup->has_failed && !markup->is_closing)
        markup->has_failed = !hpa_attempt(markup->output->pool, write_piece, markup);
    return length;
}

static void free_writer(void *argument)
{
    hpa_markup *markup = argument;
    markup->is_closing = true;
    markup->library->xmlFreeTextWriter(markup->writer);
}

static void check(const hpa_markup *markup, int result)
{
    if (markup->has_failed)
        hpa_fail_again(markup->output->pool);
    if (result < 0)
        hpa_fail_for_memory(markup->output->pool);
}

hpa_markup *hpa_markup_new(hpa_output *output)
{
    hpa_markup *markup = HPA_NEW(output->pool, hpa_markup, 1);
    markup->output = output;
    markup->library = hpa_load_libxml2(output->pool, HPA_BAD_OUTPUT);
    hpa_own(output->pool, markup, free_writer);
    xmlOutputBufferPtr buffer =
        markup->library->xmlOutputBufferCreateIO(take_piece, NULL, markup, NULL);
    markup->writer = buffer ? markup->library->xmlNewTextWriter(buffer) : NULL;
    if (buffer && !markup->writer)
        markup->library->xmlOutputBufferClose(buffer);
    check(markup, markup->writer ? 0 : -1);
    return markup;
}

void hpa_markup_flush(hpa_markup *markup)
{
    check(markup, markup->library->xmlTextWriterFlush(markup->writer));
}

void hpa_open_element(hpa_markup *markup, const char *name)
{
    check(markup,
          markup->library->xmlTextWriterStartElement(markup->writer, (const xmlChar *)name));
}

void hpa_attribute(hpa_markup *markup, const char *name, const char *value)
{
    if (value)
        check(markup, markup->library->xmlTextWriterWriteAttribute(
                          markup->writer, (const xmlChar *)name,
                          (const xmlChar *)hpa_printable(markup->output->pool, value)));
}

void hpa_markup_text(hpa_markup *markup, const char *text)
{
    if (text)
        check(markup,
              markup->library->xmlTextWriterWriteString(
                  markup->writer, (const xmlChar *)hpa_printable(markup->output->pool, text)));
}

void hpa_markup_raw(hpa_markup *markup, hpa_text raw)
{
    if (raw.length)
        check(markup, markup->library->xmlTextWriterWriteRawLen(
                          markup->writer, (const xmlChar *)raw.data, (int)raw.length));
}

void hpa_close_element(hpa_markup *markup)
{
    check(markup, markup->library->xmlTextWriterFullEndElement(markup->writer));
}

void hpa_close_empty_element(hpa_markup *markup)
{
    check(markup, markup->library->xmlTextWriterEndElement(markup->writer));
}
