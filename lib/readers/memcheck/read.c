/* The loss records of Valgrind's XML. Its other errors are not about memory use. */
#include "base/unicode.h"
#include "readers/reader.h"

#include <libxml/parser.h>
#include <limits.h>

enum { OLDEST_PROTOCOL = 4 };

static const struct {
    const char *kind, *words;
} LEAK_KINDS[] = {
    {"Leak_DefinitelyLost", "definitely lost"},
    {"Leak_IndirectlyLost", "indirectly lost"},
    {"Leak_PossiblyLost", "possibly lost"},
    {"Leak_StillReachable", "still reachable"},
};

typedef struct {
    const char *type;
    uint64_t bytes, blocks, indirect_bytes, number;
    bool has_bytes, has_blocks, has_stack;
} loss_record;

typedef struct {
    hpa_reader *reader;
    xmlParserCtxtPtr parser;

    bool failed, is_ending, is_closed;
    hpa_text argument; /* of the callback that is running */

    hpa_buffer line, path, content, command, directory, file;
    size_t depth;
    hpa_frame frame;
    hpa_ids stack;
    loss_record loss;

    uint64_t losses, last_number, claimed_indirect, explained_indirect;
    bool starts_new_search, shows_reachable;
} memcheck_reader;

static bool detect(hpa_text head)
{
    return hpa_opens_with(head, "<") && hpa_find(head, "<valgrindoutput");
}

static uint64_t content_number(memcheck_reader *self, hpa_text content)
{
    uint64_t number;
    hpa_text rest = content;
    bool parsed = hpa_take_any_case(&rest, "0x") ? hpa_take_hex(&rest, &number)
                                                 : hpa_take_decimal(&rest, &number);
    if (!parsed || rest.length)
        hpa_malformed(self->reader, "expected a whole number below 2^64, found '%.*s'",
                      HPA_QUOTE(content));
    return number;
}

/* The number, with its thousands separators, that follows `marker`. 0 if there is none. */
static uint64_t number_after(hpa_pool *pool, hpa_text text, const char *marker)
{
    const char *at = hpa_find(text, marker);
    uint64_t number = 0;
    for (at = at ? at + strlen(marker) : hpa_end(text);
         at < hpa_end(text) && (hpa_is_digit(*at) || *at == ','); at++)
        if (*at != ',')
            number = hpa_add(pool, hpa_multiply(pool, number, 10), (uint64_t)(*at - '0'));
    return number;
}

static void end_frame(memcheck_reader *self)
{
    hpa_reader *reader = self->reader;
    if (self->file.count) {
        if (self->directory.count)
            hpa_append_string(reader->pool, &self->directory, "/");
        hpa_append(reader->pool, &self->directory, hpa_buffer_text(&self->file));
        self->frame.file = hpa_profile_string(reader->profile, hpa_buffer_text(&self->directory));
    }
    hpa_extend_stack(reader->pool, reader->profile, &self->stack,
                     hpa_intern_frame(reader->profile, self->frame));
    self->frame = (hpa_frame){0};
    self->directory.count = self->file.count = 0;
}

static void read_frame_part(memcheck_reader *self, hpa_text part, hpa_text content)
{
    hpa_profile *profile = self->reader->profile;
    if (!part.length)
        end_frame(self);
    else if (hpa_equals(part, "/ip"))
        self->frame.address = content_number(self, content);
    else if (hpa_equals(part, "/obj"))
        self->frame.module = hpa_profile_string(profile, content);
    else if (hpa_equals(part, "/fn"))
        self->frame.function = hpa_profile_string(profile, content);
    else if (hpa_equals(part, "/line"))
        self->frame.line = (uint32_t)content_number(self, content);
    else if (hpa_equals(part, "/dir"))
        hpa_append(self->reader->pool, &self->directory, content);
    else if (hpa_equals(part, "/file"))
        hpa_append(self->reader->pool, &self->file, content);
}

static void start_search(memcheck_reader *self)
{
    uint32_t metrics = HPA_BIT(HPA_END_BYTES) | HPA_BIT(HPA_END_BLOCKS);
    hpa_drop_metrics(self->reader->profile, metrics);
    hpa_enable_metrics(self->reader->profile, metrics);
    self->claimed_indirect = self->explained_indirect = 0;
    self->starts_new_search = false;
}

static void add_loss(memcheck_reader *self, const loss_record *loss)
{
    hpa_profile *profile = self->reader->profile;
    if (!loss->has_bytes || !loss->has_blocks)
        hpa_malformed(self->reader, "a loss record lacks <leakedbytes> or <leakedblocks>");
    if (loss->indirect_bytes > loss->bytes)
        hpa_malformed(self->reader, "a loss record has more indirect bytes than bytes");
    /* A program may ask for leak searches while it runs. Each lists all again: the last counts. */
    if (self->starts_new_search || (loss->number && loss->number < self->last_number))
        start_search(self);
    self->last_number = loss->number;

    hpa_record stack = hpa_record_of(&self->stack);
    stack.type = hpa_profile_string(profile, hpa_text_of(loss->type));
    hpa_stack_id record = hpa_intern_record(profile, stack);
    /* The bytes reachable from a lost block have records of their own. */
    hpa_charge(profile, record, HPA_END_BYTES, loss->bytes - loss->indirect_bytes);
    hpa_charge(profile, record, HPA_END_BLOCKS, loss->blocks);
    self->claimed_indirect = hpa_add(profile->pool, self->claimed_indirect, loss->indirect_bytes);
    if (hpa_same(loss->type, "indirectly lost"))
        self->explained_indirect += loss->bytes - loss->indirect_bytes;
    self->shows_reachable = self->shows_reachable || hpa_same(loss->type, "still reachable");
    self->losses++;
}

static void read_error_part(memcheck_reader *self, hpa_text part, hpa_text content)
{
    loss_record *loss = &self->loss;
    if (!part.length) {
        if (loss->type)
            add_loss(self, loss);
        *loss = (loss_record){0};
        self->stack.count = 0;
    } else if (hpa_equals(part, "/kind")) {
        for (size_t i = 0; i < HPA_COUNT(LEAK_KINDS); i++)
            if (hpa_equals(content, LEAK_KINDS[i].kind))
                loss->type = LEAK_KINDS[i].words;
    } else if (hpa_equals(part, "/xwhat/text")) {
        loss->indirect_bytes = number_after(self->reader->pool, content, " direct, ");
        loss->number = number_after(self->reader->pool, content, "loss record ");
    } else if (hpa_equals(part, "/xwhat/leakedbytes")) {
        loss->bytes = content_number(self, content);
        loss->has_bytes = true;
    } else if (hpa_equals(part, "/xwhat/leakedblocks")) {
        loss->blocks = content_number(self, content);
        loss->has_blocks = true;
    } else if (hpa_equals(part, "/stack")) {
        loss->has_stack = true;
    } else if (loss->type && !loss->has_stack && hpa_take(&part, "/stack/frame")) {
        read_frame_part(self, part, content);
    }
}

static void read_element(memcheck_reader *self, hpa_text path, hpa_text content)
{
    hpa_reader *reader = self->reader;
    if (!path.length) {
        self->is_closed = true;
    } else if (hpa_equals(path, "/error") || hpa_starts(path, "/error/")) {
        read_error_part(self, hpa_after(path, strlen("/error")), content);
    } else if (hpa_equals(path, "/protocolversion")) {
        if (content_number(self, content) < OLDEST_PROTOCOL)
            hpa_malformed(reader, "XML protocol %.*s is too old; Valgrind 3.5 and later write %d",
                          HPA_QUOTE(content), OLDEST_PROTOCOL);
    } else if (hpa_equals(path, "/protocoltool")) {
        if (!hpa_equals(content, "memcheck"))
            hpa_malformed(reader, "this XML is from Valgrind's %.*s; only Memcheck's lists memory",
                          HPA_QUOTE(content));
    } else if (hpa_equals(path, "/pid")) {
        hpa_set_fact(reader->profile, HPA_FACT_PID, content_number(self, content));
    } else if (hpa_starts(path, "/args/argv/")) {
        if (self->command.count)
            hpa_append_string(reader->pool, &self->command, " ");
        hpa_append(reader->pool, &self->command, content);
    } else if (hpa_equals(path, "/args/vargv/arg")) {
        self->shows_reachable =
            self->shows_reachable || hpa_equals(content, "--show-reachable=yes")
            || (hpa_take(&content, "--show-leak-kinds=")
                && (hpa_find(content, "all") || hpa_find(content, "reachable")));
    } else if (hpa_equals(path, "/status/state")) {
        self->starts_new_search = true;
    }
}

/* ---- libxml2's callbacks, which must return to it ---- */

static void start_element(hpa_pool *pool, void *argument)
{
    memcheck_reader *self = argument;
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
    memcheck_reader *self = argument;
    hpa_text content = hpa_buffer_text(&self->content);
    while (hpa_take(&content, "\n"))
        content = hpa_trim(content);
    for (content = hpa_trim(content); hpa_ends(content, "\n"); content = hpa_trim(content))
        content.length--;
    read_element(self, hpa_buffer_text(&self->path), content);
    if (--self->depth)
        self->path.count -= self->argument.length + 1;
    self->content.count = 0;
}

static void add_characters(hpa_pool *pool, void *argument)
{
    memcheck_reader *self = argument;
    hpa_append(pool, &self->content, self->argument);
    hpa_check_limit(pool, &self->reader->profile->limits, HPA_LIMIT_LINE, self->content.count);
}

static void reject(hpa_pool *pool, void *argument)
{
    (void)pool;
    const memcheck_reader *self = argument;
    if (self->is_closed)
        hpa_malformed(self->reader,
                      "more follows </valgrindoutput>, as when a program forks and both processes "
                      "write to one file; record with --xml-file=NAME.%%p, and merge the files");
    hpa_malformed(self->reader, "not well-formed XML: %.*s",
                  (int)strcspn(self->argument.data, "\n"), self->argument.data);
}

static void handle(memcheck_reader *self, hpa_task *task, hpa_text argument)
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
    memcheck_reader *self = context;
    handle(self, reject, hpa_text_of("Valgrind writes no DOCTYPE"));
    xmlStopParser(self->parser);
}

static void on_error(void *context, const xmlError *error)
{
    memcheck_reader *self = context;
    if (error->level == XML_ERR_FATAL && !self->is_ending)
        handle(self, reject, hpa_text_of(error->message));
}

static void free_parser(void *parser)
{
    xmlFreeDoc(((xmlParserCtxtPtr)parser)->myDoc);
    xmlFreeParserCtxt(parser);
}

/* Valgrind copies arguments and paths byte for byte, whether XML allows those bytes or not. */
static void feed_line(memcheck_reader *self, hpa_text line)
{
    hpa_pool *pool = self->reader->pool;
    if (memchr(line.data, '\0', line.length))
        hpa_malformed(self->reader, "not well-formed XML: a NUL byte");
    self->line.count = 0;
    hpa_append(pool, &self->line, hpa_trim(line));
    hpa_text spelt = hpa_text_of(hpa_printable(pool, hpa_buffer_string(pool, &self->line)));
    xmlParseChunk(self->parser, spelt.data, (int)HPA_MIN(spelt.length, INT_MAX), 0);
    xmlParseChunk(self->parser, "\n", 1, 0);
}

static void parse_xml(memcheck_reader *self)
{
    hpa_stream *stream = self->reader->stream;
    xmlSAXHandler handler = {.initialized = XML_SAX2_MAGIC,
                             .startElementNs = on_start,
                             .endElementNs = on_end,
                             .characters = on_characters,
                             .cdataBlock = on_characters,
                             .internalSubset = on_document_type,
                             .serror = (xmlStructuredErrorFunc)on_error};
    hpa_stream_skip_title(stream, "<");

    self->parser = hpa_own(self->reader->pool,
                           xmlCreatePushParserCtxt(&handler, self, NULL, 0, NULL), free_parser);
    /* The source has turned the text into UTF-8 already, whatever the declaration says. */
    xmlCtxtUseOptions(self->parser, XML_PARSE_NONET | XML_PARSE_IGNORE_ENC);
    for (hpa_text line; !self->failed && hpa_stream_line(stream, &line);)
        feed_line(self, line);
    if (!self->failed && stream->unread.length) {
        stream->line++;
        feed_line(self, stream->unread);
    }
    self->is_ending = true;
    if (!self->failed)
        xmlParseChunk(self->parser, NULL, 0, 1);
    if (self->failed)
        hpa_fail_again(self->reader->pool);
}

static void add_unexplained_indirect(memcheck_reader *self)
{
    hpa_profile *profile = self->reader->profile;
    if (self->claimed_indirect <= self->explained_indirect)
        return;
    const char *name =
        hpa_profile_string(profile, hpa_text_of("(indirectly lost, stacks not recorded)"));
    hpa_frame_id frame =
        hpa_intern_frame(profile, (hpa_frame){.function = name, .kind = HPA_FRAME_REMAINDER});
    hpa_record record = {.frames = &frame,
                         .depth = 1,
                         .type = hpa_profile_string(profile, hpa_text_of("indirectly lost"))};
    hpa_charge(profile, hpa_intern_record(profile, record), HPA_END_BYTES,
               self->claimed_indirect - self->explained_indirect);
}

static void read_memcheck(hpa_reader *reader)
{
    hpa_profile *profile = reader->profile;
    memcheck_reader self = {.reader = reader};
    start_search(&self);
    parse_xml(&self);
    if (!self.is_closed && !self.losses)
        hpa_malformed(reader,
                      "the file is cut off before any loss record: the program was killed, or it "
                      "called exec, as a wrapper script does; follow that with "
                      "--trace-children=yes --xml-file=NAME.%%p");
    if (!self.is_closed || reader->stream->cut)
        hpa_report_cut(reader, self.losses, "loss record");
    add_unexplained_indirect(&self);
    if (!self.shows_reachable)
        hpa_warn(profile, "reachable-not-recorded",
                 hpa_format(reader->pool,
                            "%s: reachable memory and the count of indirectly lost blocks were not "
                            "recorded; run Memcheck with --show-leak-kinds=all",
                            reader->name));
    profile->properties[HPA_PROPERTY_COMMAND] =
        hpa_profile_string(profile, hpa_buffer_text(&self.command));
    hpa_set_fact(profile, HPA_FACT_STACKS_MAY_BE_CUT, 1);
}

const hpa_readable hpa_memcheck_readable = {
    .name = "memcheck", .title = "Memcheck", .detect = detect, .read = read_memcheck};
