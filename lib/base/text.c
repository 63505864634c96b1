#include "base/text.h"

#include <stdio.h>
#include <strings.h>

// clang-format off
const uint8_t hpa_hex_digits[256] = {
    ['0'] = 1, 2, 3, 4, 5, 6, 7, 8, 9, 10,
    ['a'] = 11, 12, 13, 14, 15, 16,
    ['A'] = 11, 12, 13, 14, 15, 16,
};
// clang-format on

bool hpa_take_any_case(hpa_text *text, const char *prefix)
{
    size_t length = strlen(prefix);
    if (text->length < length || strncasecmp(text->data, prefix, length) != 0)
        return false;
    *text = hpa_after(*text, length);
    return true;
}

bool hpa_take_field(hpa_text *text, const char *separator, hpa_text *field)
{
    if (!text->length)
        return false;
    const char *found = hpa_find(*text, separator);
    *field = found ? hpa_between(text->data, found) : *text;
    *text = hpa_after(*text, field->length + (found ? strlen(separator) : 0));
    return true;
}

bool hpa_take_last_number(hpa_text *text, const char *marker, uint64_t *number)
{
    hpa_text head = *text;
    while (head.length && hpa_is_digit(head.data[head.length - 1]))
        head.length--;
    hpa_text digits = hpa_after(*text, head.length);
    if (!hpa_ends(head, marker) || !hpa_take_decimal(&digits, number))
        return false;
    text->length = head.length - strlen(marker);
    return true;
}

bool hpa_ends(hpa_text text, const char *suffix)
{
    size_t length = strlen(suffix);
    return text.length >= length && memcmp(hpa_end(text) - length, suffix, length) == 0;
}

const char *hpa_find(hpa_text text, const char *needle)
{
    for (const char *at; (at = memchr(text.data, needle[0], text.length));) {
        text = hpa_between(at, hpa_end(text));
        if (hpa_starts(text, needle))
            return at;
        text = hpa_after(text, 1);
    }
    return NULL;
}

size_t hpa_count_lines(hpa_text text)
{
    /* A count that fits a byte lets the compiler compare a whole vector of bytes at once. */
    enum { PIECE_BYTES = 240 };
    size_t count = 0;
    while (text.length) {
        size_t length = HPA_MIN(text.length, PIECE_BYTES);
        uint8_t in_piece = 0;
        for (size_t i = 0; i < length; i++)
            in_piece = (uint8_t)(in_piece + (text.data[i] == '\n'));
        count += in_piece;
        text = hpa_after(text, length);
    }
    return count;
}

bool hpa_same(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

const char *hpa_base_name(const char *path)
{
    if (!path || !*path)
        return path;
    /* A separator at the very end belongs to the name. */
    const char *base = path + strlen(path) - 1;
    while (base > path && base[-1] != '/' && base[-1] != '\\')
        base--;
    return base;
}

static bool wildcard_match(hpa_text pattern, const char *string)
{
    const char *at = pattern.data, *end = hpa_end(pattern);
    const char *after_star = NULL, *resume = NULL;
    while (*string) {
        if (at < end && *at == '*') {
            after_star = ++at;
            resume = string;
        } else if (at < end && *at == *string) {
            at++;
            string++;
        } else if (after_star) {
            at = after_star;
            string = ++resume;
        } else {
            return false;
        }
    }
    while (at < end && *at == '*')
        at++;
    return at == end;
}

bool hpa_wildcard_match(const char *pattern, const char *string)
{
    return wildcard_match(hpa_text_of(pattern), string);
}

bool hpa_matches_any(const char *patterns, const char *string)
{
    if (!string || !patterns)
        return false;
    size_t length = strlen(string);
    char last = string[length - (length > 0)];
    for (const char *at = patterns, *end; *at; at = end + (*end == '|')) {
        end = strchr(at, '|');
        end = end ? end : at + strlen(at);
        /* Most patterns already fail at their first or last character. */
        if (at < end && ((*at != '*' && *at != *string) || (end[-1] != '*' && end[-1] != last)))
            continue;
        if (wildcard_match(hpa_between(at, end), string))
            return true;
    }
    return false;
}

char *hpa_copy(hpa_pool *pool, hpa_text text)
{
    return memcpy(hpa_alloc(pool, text.length + 1, 1), text.data, text.length);
}

void hpa_append_list(hpa_pool *pool, hpa_buffer *buffer, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    HPA_RESERVE(pool, *buffer, buffer->count + 128);
    size_t room = buffer->capacity - buffer->count;
    int length = vsnprintf(buffer->items + buffer->count, room, format, arguments);
    if (length >= 0 && (size_t)length >= room) {
        HPA_RESERVE(pool, *buffer, buffer->count + (size_t)length + 1);
        length = vsnprintf(buffer->items + buffer->count, (size_t)length + 1, format, again);
    }
    va_end(again);
    if (length < 0)
        hpa_fail_for_memory(pool);
    buffer->count += (size_t)length;
}

char *hpa_format_list(hpa_pool *pool, const char *format, va_list arguments)
{
    hpa_buffer buffer = {0};
    hpa_append_list(pool, &buffer, format, arguments);
    char *string = hpa_copy(pool, hpa_buffer_text(&buffer));
    hpa_release(buffer.items);
    return string;
}

char *hpa_format(hpa_pool *pool, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *string = hpa_format_list(pool, format, arguments);
    va_end(arguments);
    return string;
}

void hpa_append(hpa_pool *pool, hpa_buffer *buffer, hpa_text text)
{
    if (!text.length)
        return;
    HPA_RESERVE(pool, *buffer, buffer->count + text.length);
    memcpy(buffer->items + buffer->count, text.data, text.length);
    buffer->count += text.length;
}

void hpa_append_string(hpa_pool *pool, hpa_buffer *buffer, const char *string)
{
    hpa_append(pool, buffer, hpa_text_of(string));
}

void hpa_append_format(hpa_pool *pool, hpa_buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    hpa_append_list(pool, buffer, format, arguments);
    va_end(arguments);
}

void hpa_append_item(hpa_pool *pool, hpa_buffer *buffer, const char *separator, const char *item)
{
    if (buffer->count)
        hpa_append_string(pool, buffer, separator);
    hpa_append_string(pool, buffer, item);
}

const char *hpa_buffer_string(hpa_pool *pool, hpa_buffer *buffer)
{
    HPA_PUSH(pool, *buffer, '\0');
    buffer->count--;
    return buffer->items;
}
