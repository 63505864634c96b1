/* Unsigned LEB128, as in mpatrol traces, protocol buffers and hpz. */
#pragma once

#include "base/text.h"

enum { HPA_VARINT_BYTES = 10 };

static inline size_t hpa_encode_varint(char *into, uint64_t value)
{
    size_t length = 0;
    for (; value >= 0x80; value >>= 7)
        into[length++] = (char)(value | 0x80);
    into[length] = (char)value;
    return length + 1;
}

static inline void hpa_append_varint(hpa_pool *pool, hpa_buffer *buffer, uint64_t value)
{
    HPA_RESERVE(pool, *buffer, buffer->count + HPA_VARINT_BYTES);
    buffer->count += hpa_encode_varint(buffer->items + buffer->count, value);
}

/* False if the number is cut short or does not fit in 64 bits. */
static inline bool hpa_take_varint(hpa_text *text, uint64_t *number)
{
    uint64_t value = 0;
    for (size_t used = 0; used < text->length; used++) {
        uint8_t byte = (uint8_t)text->data[used];
        if (used == HPA_VARINT_BYTES - 1 && byte > 1)
            return false;
        value |= (uint64_t)(byte & 0x7f) << (7 * used);
        if (byte < 0x80) {
            *text = hpa_after(*text, used + 1);
            *number = value;
            return true;
        }
    }
    return false;
}

/* The step from one number to the next, small for a small step in either direction. */
static inline uint64_t hpa_step_between(uint64_t from, uint64_t to)
{
    uint64_t difference = to - from;
    return difference << 1 ^ (0 - (difference >> 63));
}

static inline uint64_t hpa_after_step(uint64_t from, uint64_t step)
{
    return from + (step >> 1 ^ (0 - (step & 1)));
}
