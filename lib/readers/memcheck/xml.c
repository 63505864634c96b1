#include "readers/memcheck/xml.h"

#include "base/libxml2.h"

typedef struct {
    hpa_reader *reader;
    hpa_element_reader *read_element;
    void *context;
    const hpa_libxml2 *library;
    xmlParserCtxtPtr parser;

    bool failed, is_ending, is_closed;
    bool is_cut;       /* the last line so far does not close the root */
    hpa_text argument; /* of the callback that is running */
    uint64_t title_lines;
    hpa_buffer line, path, content;
    size_t depth;
} xml_reader;

/* ---- Bytes that XML forbids ----
 *
 * Valgrind copies names and arguments byte for byte, be they controls or not UTF-8. Each byte that
 * is not plain ASCII passes through libxml2 as the private character U+F700 + byte, whose UTF-8 is
 * EF, 9C + the top two bits, 80 + the low six. */

static void append_disguised(hpa_pool *pool, hpa_buffer *buffer, hpa_text text)
{
    HPA_RESERVE(pool, *buffer, buffer->count + 3 * text.length);
    for (size_t i = 0; i < text.length; i++) {
        uint8_t byte = (uint8_t)text.data[i];
        if ((byte < ' ' && byte != '\t') || byte >= 0x80) {
            buffer->items[buffer->count++] = (char)0xef;
            buffer->items[buffer->count++] = (char)(0x9c + (byte >> 6));
            byte = 0x80 + (byte & 0x3f);
        }
        buffer->items[buffer->count++] = (char)byte;
    }
}

static void append_restored(hpa_pool *pool, hpa_buffer *buffer, hpa_text text)
{
    const uint8_t *bytes = (const uint8_t *)text.data;
    HPA_RESERVE(pool, *buffer, buffer->count + text.length);
    for (size_t i = 0; i < text.length; i++) {
        uint8_t byte = bytes[i];
        if (byte == 0xef && i + 2 < text.length && (bytes[i + 1] & 0xfc) == 0x9c) {
            byte = (uint8_t)(bytes[i + 1] << 6 | (bytes[i + 2] & 0x3f));
            i += 2;
        }
        buffer->items[buffer->count++] = (char)byte;
    }
}

/* ---- libxml2's callbacks, which must return to it ---- */

static void start_element(hpa_pool *pool, void *argument)
{
    xml_reader *self = argument;
    hpa_check_limit(pool, &self->reader->profile->limits, HPA_LIMIT_NESTING, ++self->depth);
    if (self->depth == 1 && !hpa_equals(self->argument, "valgrindoutput"))
        hpa_malformed(self->reader, "expected <valgrindoutput>");
    if (self->depth > 1)
        hpa_append_format(pool, &self->path, "/%s", self->argument.data);
    self->content.count = 0;
}

static void end_element(hpa_pool *pool, void *argument)
{
    (void)pool;
    xml_reader *self = argument;
    hpa_text content = hpa_buffer_text(&self->content);
    while (hpa_take(&content, "\n"))
        content = hpa_trim(content);
    for (content = hpa_trim(content); hpa_ends(content, "\n"); content = hpa_trim(content))
        content.length--;
    self->read_element(self->context, hpa_buffer_text(&self->path), content);
    self->is_closed = self->depth == 1;
    if (--self->depth)
        self->path.count -= self->argument.length + 1;
    self->content.count = 0;
}

static void add_characters(hpa_pool *pool, void *argument)
{
    xml_reader *self = argument;
    append_restored(pool, &self->content, self->argument);
    hpa_check_limit(pool, &self->reader->profile->limits, HPA_LIMIT_LINE, self->content.count);
}

static void reject(hpa_pool *pool, void *argument)
{
    (void)pool;
    const xml_reader *self = argument;
    if (self->is_closed)
        hpa_malformed(self->reader,
                      "more follows </valgrindoutput>, as when a program forks and both processes "
                      "write to one file; record with --xml-file=NAME.%%p, and merge the files");
    hpa_malformed(self->reader, "not well-formed XML: %.*s",
                  (int)strcspn(self->argument.data, "\n"), self->argument.data);
}

static void handle(xml_reader *self, hpa_task *task, hpa_text argument)
{
    if (self->failed)
        return;
    self->argument = argument;
    self->failed = !hpa_attempt(self->reader->pool, task, self);
}

static void on_start(void *self, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri,
                     int namespace_count, const xmlChar **namespaces, int attribute_count,
                     int defaulted_count, const xmlChar **attributes)
{
    (void)prefix, (void)uri, (void)namespace_count, (void)namespaces, (void)attribute_count,
        (void)defaulted_count, (void)attributes;
    handle(self, start_element, hpa_text_of((const char *)name));
}

static void on_end(void *self, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri)
{
    (void)prefix, (void)uri;
    handle(self, end_element, hpa_text_of((const char *)name));
}

static void on_characters(void *self, const xmlChar *data, int length)
{
    handle(self, add_characters, (hpa_text){(const char *)data, (size_t)length});
}

/* Without a document type there are no entities to expand and nothing to fetch. */
static void on_document_type(void *context, const xmlChar *name, const xmlChar *public_id,
                             const xmlChar *system_id)
{
    (void)name, (void)public_id, (void)system_id;
    xml_reader *self = context;
    handle(self, reject, hpa_text_of("Valgrind writes no DOCTYPE"));
    self->library->xmlStopParser(self->parser);
}

static void on_error(void *context, const xmlError *error)
{
    xml_reader *self = context;
    if (error->level != XML_ERR_FATAL || self->failed || (self->is_ending && self->is_cut))
        return;
    /* libxml2 may read far ahead before it objects: after a bare "&", to the next ";". */
    hpa_stream *stream = self->reader->stream;
    if (error->line > 0)
        stream->line = HPA_MIN(stream->line, self->title_lines + (uint64_t)error->line);
    handle(self, reject, hpa_text_of(error->message));
}

static void free_parser(void *argument)
{
    const xml_reader *self = argument;
    self->library->xmlFreeDoc(self->parser->myDoc);
    self->library->xmlFreeParserCtxt(self->parser);
}

static void feed_line(xml_reader *self, hpa_text line)
{
    hpa_pool *pool = self->reader->pool;
    if (memchr(line.data, '\0', line.length))
        hpa_malformed(self->reader, "not well-formed XML: a NUL byte");
    self->line.count = 0;
    append_disguised(pool, &self->line, self->depth ? line : hpa_trim(line));
    HPA_PUSH(pool, self->line, '\n');
    self->library->xmlParseChunk(self->parser, self->line.items, (int)self->line.count, 0);
    if (hpa_trim(line).length)
        self->is_cut = !hpa_ends(hpa_trim(line), "</valgrindoutput>");
}

bool hpa_read_valgrind_xml(hpa_reader *reader, hpa_element_reader *read_element, void *context)
{
    hpa_stream *stream = reader->stream;
    xmlSAXHandler handler = {.initialized = XML_SAX2_MAGIC,
                             .startElementNs = on_start,
                             .endElementNs = on_end,
                             .characters = on_characters,
                             .cdataBlock = on_characters,
                             .internalSubset = on_document_type,
                             .serror = (xmlStructuredErrorFunc)on_error};
    hpa_stream_skip_title(stream, "<");
    if (!hpa_starts(hpa_trim(stream->unread), "<"))
        hpa_malformed(reader,
                      "expected Valgrind's XML; its ordinary log is the format memcheck-text");
    xml_reader *self = HPA_NEW(reader->pool, xml_reader, 1);
    *self = (xml_reader){.reader = reader,
                         .library = hpa_load_libxml2(reader->pool, HPA_BAD_INPUT),
                         .read_element = read_element,
                         .context = context,
                         .is_cut = true,
                         .title_lines = stream->line};
    self->parser = self->library->xmlCreatePushParserCtxt(&handler, self, NULL, 0, NULL);
    hpa_own(reader->pool, self->parser ? self : NULL, free_parser);
    /* The stream is UTF-8 already, whatever the declaration says, and has limits of its own. */
    self->library->xmlCtxtUseOptions(self->parser,
                                     XML_PARSE_NONET | XML_PARSE_IGNORE_ENC | XML_PARSE_HUGE);
    for (hpa_text line; !self->failed && hpa_stream_line(stream, &line);)
        feed_line(self, line);
    if (!self->failed && stream->unread.length) {
        stream->line++;
        feed_line(self, stream->unread);
    }
    self->is_ending = true;
    if (!self->failed)
        self->library->xmlParseChunk(self->parser, NULL, 0, 1);
    if (self->failed)
        hpa_fail_again(reader->pool);
    return self->is_closed && !stream->cut;
}
