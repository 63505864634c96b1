/* Numbers as text that needs no escaping in JSON or HTML. Each digit holds five bits, the lowest
 * first, and one from the first half of the alphabet ends a number. */
#pragma once

#include "base/text.h"

#define HPA_PACKED_DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"

static inline size_t hpa_packed_length(uint64_t number)
{
    return (size_t)(68 - __builtin_clzll(number | 1)) / 5;
}

static inline void hpa_pack_number(hpa_pool *pool, hpa_buffer *text, uint64_t number)
{
    for (; number >= 32; number >>= 5)
        HPA_PUSH(pool, *text, HPA_PACKED_DIGITS[32 + (number & 31)]);
    HPA_PUSH(pool, *text, HPA_PACKED_DIGITS[number]);
}
