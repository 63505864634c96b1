#include "base/unicode.h"

#include <utf8proc.h>

enum { STRAY = 0x110000 };

typedef struct {
    uint32_t first, last;
} range;

/* Controls, line separators, overrides of direction, and what XML forbids. */
static const range UNPRINTABLE[] = {
    {0, 0x1f}, {0x7f, 0x9f}, {0x2028, 0x202e}, {0x2066, 0x2069}, {0xfdd0, 0xfdef}};

static bool within(const range *ranges, size_t count, uint32_t code)
{
    for (size_t i = 0; i < count; i++)
        if (code >= ranges[i].first && code <= ranges[i].last)
            return true;
    return false;
}

/* Consumes one character, or one byte that starts none. */
static uint32_t take_character(hpa_text *text)
{
    utf8proc_int32_t code;
    utf8proc_ssize_t length =
        utf8proc_iterate((const uint8_t *)text->data, (utf8proc_ssize_t)text->length, &code);
    *text = hpa_after(*text, length > 0 ? (size_t)length : 1);
    return length > 0 ? (uint32_t)code : STRAY;
}

static const char *cleaned(hpa_pool *pool, const char *string, bool keep_controls)
{
    const char *plain = string;
    while (*plain >= ' ' && *plain <= '~')
        plain++;
    if (!*plain)
        return string;

    hpa_buffer buffer = {0};
    const char *copied = string;
    for (hpa_text rest = hpa_text_of(plain); rest.length;) {
        const char *start = rest.data;
        uint32_t code = take_character(&rest);
        bool unprintable =
            within(UNPRINTABLE, HPA_COUNT(UNPRINTABLE), code) || (code & 0xfffe) == 0xfffe;
        /* JSON has no escape that a generator would use for the controls past ASCII. */
        if (code != STRAY && (!unprintable || (keep_controls && code < ' ')))
            continue;
        hpa_append(pool, &buffer, hpa_between(copied, start));
        if (code == '\n' || code == '\t')
            hpa_append_string(pool, &buffer, code == '\n' ? "\\n" : "\\t");
        else if (code == STRAY || code < 0x80)
            hpa_append_format(pool, &buffer, "\\x%02x", (uint8_t)*start);
        else
            hpa_append_format(pool, &buffer, "\\u%04" PRIx32, code);
        copied = rest.data;
    }
    if (copied == string)
        return string;
    hpa_append_string(pool, &buffer, copied);
    return hpa_buffer_string(pool, &buffer);
}

const char *hpa_printable(hpa_pool *pool, const char *string)
{
    return cleaned(pool, string, false);
}

const char *hpa_valid_utf8(hpa_pool *pool, const char *string)
{
    return cleaned(pool, string, true);
}

/* Not wcwidth, which needs the locale: that is the program's to set, and often "C" over SSH. */
static size_t take_columns(hpa_text *text)
{
    uint32_t code = take_character(text);
    return code == STRAY ? 1 : (size_t)utf8proc_charwidth((utf8proc_int32_t)code);
}

size_t hpa_columns(hpa_text text)
{
    size_t columns = 0;
    while (text.length)
        columns += take_columns(&text);
    return columns;
}

const char *hpa_clip(hpa_pool *pool, const char *string, size_t columns, bool in_middle)
{
    hpa_text rest = hpa_text_of(string);
    size_t left = hpa_columns(rest);
    if (left <= columns)
        return string;
    size_t kept = columns ? columns - 1 : 0;
    /* The end of a name says more than its namespace. */
    size_t tail = in_middle ? kept * 2 / 3 : 0, head = kept - tail;
    const char *head_end = string;
    for (size_t used = 0; left > tail;) {
        size_t width = take_columns(&rest);
        left -= width;
        used += width;
        if (used <= head)
            head_end = rest.data;
    }
    return hpa_format(pool, "%.*s…%s", (int)(head_end - string), string, rest.data);
}

hpa_text hpa_take_columns(hpa_text *text, size_t columns)
{
    const char *start = text->data;
    for (size_t used = 0; text->length;) {
        hpa_text rest = *text;
        used += take_columns(&rest);
        if (used > columns && text->data > start)
            break;
        *text = rest;
    }
    return hpa_between(start, text->data);
}
