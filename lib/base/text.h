/* Slices of bytes, taking them apart, and building strings. */
#pragma once

#include "base/vec.h"

#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

typedef struct {
    const char *data;
    size_t length;
} hpa_text;

/* For "%.*s" in a message: at most a short quotation. */
#define HPA_QUOTE(text) (int)HPA_MIN((text).length, 60), (text).data

static inline hpa_text hpa_text_of(const char *string)
{
    return string ? (hpa_text){string, strlen(string)} : (hpa_text){"", 0};
}

static inline hpa_text hpa_between(const char *start, const char *end)
{
    return (hpa_text){start, (size_t)(end - start)};
}

static inline hpa_text hpa_after(hpa_text text, size_t count)
{
    return (hpa_text){text.data + count, text.length - count};
}

static inline const char *hpa_end(hpa_text text)
{
    return text.data + text.length;
}

static inline bool hpa_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool hpa_is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\r';
}

static inline bool hpa_is_word(char c)
{
    return hpa_is_digit(c) || c == '_' || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
}

static inline bool hpa_starts(hpa_text text, const char *prefix)
{
    size_t length = strlen(prefix);
    return text.length >= length && memcmp(text.data, prefix, length) == 0;
}

static inline bool hpa_equals(hpa_text text, const char *string)
{
    return text.length == strlen(string) && hpa_starts(text, string);
}

/* The hpa_take functions consume what they name from the front, or leave `text` as it was. */
static inline bool hpa_take(hpa_text *text, const char *prefix)
{
    if (!hpa_starts(*text, prefix))
        return false;
    *text = hpa_after(*text, strlen(prefix));
    return true;
}

static inline hpa_text hpa_trim(hpa_text text)
{
    while (hpa_take(&text, "        "))
        continue;
    while (text.length && hpa_is_blank(text.data[0]))
        text = hpa_after(text, 1);
    while (text.length && hpa_is_blank(text.data[text.length - 1]))
        text.length--;
    return text;
}

static inline bool hpa_take_decimal(hpa_text *text, uint64_t *number)
{
    uint64_t value = 0;
    size_t used = 0;
    for (; used < text->length && hpa_is_digit(text->data[used]); used++)
        if (__builtin_mul_overflow(value, 10, &value)
            || __builtin_add_overflow(value, (unsigned)(text->data[used] - '0'), &value))
            return false;
    *text = hpa_after(*text, used);
    *number = value;
    return used > 0;
}

/* A digit's value plus one; 0 for any other byte. */
extern const uint8_t hpa_hex_digits[256];

static inline bool hpa_take_hex(hpa_text *text, uint64_t *number)
{
    uint64_t value = 0;
    size_t used = 0;
    for (unsigned digit; used < text->length && (digit = hpa_hex_digits[(uint8_t)text->data[used]]);
         used++) {
        if (value >> 60)
            return false;
        value = value << 4 | (digit - 1);
    }
    *text = hpa_after(*text, used);
    *number = value;
    return used > 0;
}

bool hpa_take_any_case(hpa_text *text, const char *prefix);

/* Consumes up to and including `separator`, or all that is left. False once nothing is. */
bool hpa_take_field(hpa_text *text, const char *separator, hpa_text *field);

/* Consumes `marker` and decimal digits from the end, as in "name+16" or "file.c:30". */
bool hpa_take_last_number(hpa_text *text, const char *marker, uint64_t *number);

bool hpa_ends(hpa_text text, const char *suffix);
const char *hpa_find(hpa_text text, const char *needle);

/* Its newlines. */
size_t hpa_count_lines(hpa_text text);

/* Whether two strings, either of which may be absent, are alike. */
bool hpa_same(const char *a, const char *b);

/* What follows the last slash or backslash. NULL for NULL. */
const char *hpa_base_name(const char *path);

/* Only `*` is special: C++ names are full of what fnmatch would interpret. */
bool hpa_wildcard_match(const char *pattern, const char *string);

/* Whether any of the patterns, which are separated by `|`, matches. False for a NULL string. */
bool hpa_matches_any(const char *patterns, const char *string);

char *hpa_copy(hpa_pool *pool, hpa_text text);
HPA_PRINTF(2) char *hpa_format(hpa_pool *pool, const char *format, ...);
__attribute__((format(printf, 2, 0))) char *hpa_format_list(hpa_pool *pool, const char *format,
                                                            va_list arguments);

typedef HPA_VEC(char) hpa_buffer;

void hpa_append(hpa_pool *pool, hpa_buffer *buffer, hpa_text text);
void hpa_append_string(hpa_pool *pool, hpa_buffer *buffer, const char *string);
HPA_PRINTF(3) void hpa_append_format(hpa_pool *pool, hpa_buffer *buffer, const char *format, ...);
__attribute__((format(printf, 3, 0))) void hpa_append_list(hpa_pool *pool, hpa_buffer *buffer,
                                                           const char *format, va_list arguments);

/* Appends `separator` first unless the buffer is empty. */
void hpa_append_item(hpa_pool *pool, hpa_buffer *buffer, const char *separator, const char *item);

static inline hpa_text hpa_buffer_text(const hpa_buffer *buffer)
{
    return (hpa_text){buffer->items ? buffer->items : "", buffer->count};
}

/* The content as a string, valid until the buffer changes. */
const char *hpa_buffer_string(hpa_pool *pool, hpa_buffer *buffer);
