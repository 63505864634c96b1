#include "readers/log_escapes.h"

#include "base/yajl_memory.h"

#include <yajl/yajl_parse.h>

/* A container's log may hold the JSON of a test runner, which holds the report. */
enum { MOST_LAYERS = 3 };

/* ---- JSON ---- */

/* Each tool has its own key for the text, so every string counts. The readers pass over those that
 * are no part of a report, as they do over a program's other output. */
typedef struct {
    hpa_pool *pool;
    hpa_buffer *text;
    bool in_journal_message;
} json_strings;

static int on_string(void *context, const unsigned char *string, size_t length)
{
    json_strings *self = context;
    hpa_text text = {(const char *)string, length};
    hpa_append(self->pool, self->text, text);
    if (!hpa_ends(text, "\n"))
        hpa_append_string(self->pool, self->text, "\n");
    return true;
}

static int on_key(void *context, const unsigned char *key, size_t length)
{
    json_strings *self = context;
    self->in_journal_message = hpa_equals((hpa_text){(const char *)key, length}, "MESSAGE");
    return true;
}

/* journalctl writes a message that has colours as an array of bytes. */
static int on_number(void *context, const char *digits, size_t length)
{
    json_strings *self = context;
    uint64_t byte;
    if (self->in_journal_message && hpa_take_decimal(&(hpa_text){digits, length}, &byte))
        HPA_PUSH(self->pool, *self->text, (char)byte);
    return true;
}

static int on_end_of_array(void *context)
{
    json_strings *self = context;
    if (self->in_journal_message)
        hpa_append_string(self->pool, self->text, "\n");
    return true;
}

/* `brackets` are put around the JSON. `text` gets its strings, and is left empty on failure. */
static bool parse_strings(hpa_pool *pool, hpa_text json, const char *brackets, hpa_buffer *text)
{
    static const yajl_callbacks CALLBACKS = {.yajl_string = on_string,
                                             .yajl_map_key = on_key,
                                             .yajl_number = on_number,
                                             .yajl_end_array = on_end_of_array};
    yajl_alloc_funcs memory = hpa_yajl_memory(pool);
    json_strings strings = {.pool = pool, .text = text};
    yajl_handle parser = yajl_alloc(&CALLBACKS, &memory, &strings);
    yajl_config(parser, yajl_dont_validate_strings, 1);
    bool is_json = yajl_parse(parser, (const uint8_t *)brackets, 1) == yajl_status_ok
                   && yajl_parse(parser, (const uint8_t *)json.data, json.length) == yajl_status_ok
                   && yajl_parse(parser, (const uint8_t *)brackets + 1, 1) == yajl_status_ok
                   && yajl_complete_parse(parser) == yajl_status_ok;
    yajl_free(parser);
    text->count = is_json ? text->count : 0;
    return is_json;
}

/* An object behind any prefix, or one member or element of a document that has several lines. */
static bool decode_json(hpa_pool *pool, hpa_text line, hpa_text *prefix, hpa_buffer *text)
{
    line.length -= hpa_ends(line, ",");
    if (hpa_starts(line, "\"") && hpa_ends(line, "\""))
        return parse_strings(pool, line, "{}", text) || parse_strings(pool, line, "[]", text);
    const char *start = hpa_ends(line, "}") ? hpa_find(line, "{") : NULL;
    if (!start || !parse_strings(pool, hpa_between(start, hpa_end(line)), "[]", text))
        return false;
    *prefix = hpa_between(line.data, start);
    return true;
}

/* ---- Other escapes ---- */

typedef struct {
    const char *escaped, *plain;
} escape;

/* As a string literal, syslog and XML write them. A path on Windows may hold "\n" too, so these
 * count only in a line that has words of a report. */
static const escape CONTROLS[] = {{"\\n", "\n"},    {"\\r", ""},      {"\\t", "\t"},
                                  {"#012", "\n"},   {"#015", ""},     {"#011", "\t"},
                                  {"#033", "\x1b"}, {"&#10;", "\n"},  {"&#xA;", "\n"},
                                  {"&#xa;", "\n"},  {"&#x0A;", "\n"}, {NULL, NULL}};

/* No function's name has one of these, so they count in any line. */
static const escape ENTITIES[] = {{"&lt;", "<"},    {"&gt;", ">"},   {"&amp;", "&"},
                                  {"&quot;", "\""}, {"&apos;", "'"}, {"&#39;", "'"},
                                  {"&#34;", "\""},  {"&#13;", ""},   {NULL, NULL}};

static bool has_escape(hpa_text line, const escape *escapes)
{
    while (escapes->escaped && !hpa_find(line, escapes->escaped))
        escapes++;
    return escapes->escaped != NULL;
}

static bool replace(hpa_pool *pool, hpa_text line, const escape *escapes, hpa_buffer *text)
{
    while (line.length) {
        const escape *found = escapes;
        while (found->escaped && !hpa_take(&line, found->escaped))
            found++;
        if (found->escaped) {
            hpa_append_string(pool, text, found->plain);
        } else {
            HPA_PUSH(pool, *text, line.data[0]);
            line = hpa_after(line, 1);
        }
    }
    return true;
}

static bool decode_controls(hpa_pool *pool, hpa_text line, hpa_report_test *is_report,
                            hpa_buffer *text)
{
    return (memchr(line.data, '\\', line.length) || hpa_find(line, "#01") || hpa_find(line, "&#"))
           && has_escape(line, CONTROLS) && is_report(line) && replace(pool, line, CONTROLS, text);
}

static bool decode_entities(hpa_pool *pool, hpa_text line, hpa_buffer *text)
{
    return memchr(line.data, ';', line.length) && has_escape(line, ENTITIES)
           && replace(pool, line, ENTITIES, text);
}

/* ---- Layers ---- */

static bool decode_layer(hpa_pool *pool, hpa_text line, hpa_report_test *is_report,
                         hpa_buffer *plain)
{
    enum { LONGEST_PREFIX = 256 };
    hpa_buffer text = {0};
    hpa_text prefix = hpa_text_of(NULL);
    bool is_escaped = decode_json(pool, line, &prefix, &text)
                      || decode_controls(pool, line, is_report, &text)
                      || decode_entities(pool, line, &text);
    /* The prefix may itself tell of a crash. It also tells parallel tests apart, so each line gets
     * it, unless it is so long that the copies could fill the memory. */
    if (prefix.length > LONGEST_PREFIX) {
        hpa_append(pool, plain, prefix);
        hpa_append_string(pool, plain, "\n");
        prefix.length = 0;
    } else if (is_escaped && !text.count) {
        hpa_append_string(pool, &text, "\n");
    }
    hpa_text rest = hpa_buffer_text(&text);
    for (hpa_text part; hpa_take_field(&rest, "\n", &part);) {
        hpa_append(pool, plain, prefix);
        hpa_append(pool, plain, part);
        hpa_append_string(pool, plain, "\n");
    }
    hpa_release(text.items);
    return is_escaped;
}

bool hpa_unescape_log_line(hpa_pool *pool, hpa_text line, hpa_report_test *is_report,
                           hpa_buffer *plain)
{
    if (!decode_layer(pool, line, is_report, plain))
        return false;
    bool has_changed = true;
    for (int layer = 1; layer < MOST_LAYERS && has_changed; layer++) {
        hpa_buffer outer = *plain;
        *plain = (hpa_buffer){0};
        has_changed = false;
        hpa_text rest = hpa_buffer_text(&outer);
        for (hpa_text part; hpa_take_field(&rest, "\n", &part);) {
            if (decode_layer(pool, hpa_trim(part), is_report, plain)) {
                has_changed = true;
            } else {
                hpa_append(pool, plain, part);
                hpa_append_string(pool, plain, "\n");
            }
        }
        hpa_release(outer.items);
    }
    return true;
}
