/*
 * Numbers for the tuned paths of the readers. The lengths of the numbers in a profile are as good
 * as random, so a loop over their digits would mispredict its end most of the time. These functions
 * work on 8 characters at once, in one word.
 */
#pragma once

#include "base/text.h"

#define HPA_IN_EACH_BYTE(value) (UINT64_C(0x0101010101010101) * (value))

/* 8 characters, the first of them in the lowest byte. */
static inline uint64_t hpa_word_at(const char *text)
{
    uint64_t word;
    memcpy(&word, text, sizeof word);
    return __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? __builtin_bswap64(word) : word;
}

/* The same as hpa_take_decimal, and faster for up to 7 digits. */
static inline bool hpa_take_short_decimal(hpa_text *text, uint64_t *number)
{
    if (text->length < sizeof(uint64_t))
        return hpa_take_decimal(text, number);
    /* A digit becomes its value, and any other character becomes more than 9. */
    uint64_t values = hpa_word_at(text->data) ^ HPA_IN_EACH_BYTE('0');
    /* The high bit of each byte above 9. A carry only disturbs the bytes after the first such. */
    uint64_t others = ((values + HPA_IN_EACH_BYTE(0x7f - 9)) | values) & HPA_IN_EACH_BYTE(0x80);
    if (!others || (others & 0x80))
        return hpa_take_decimal(text, number);
    size_t count = (size_t)__builtin_ctzll(others) / 8;
    /* What follows the number is shifted out, and leading zeros come in. */
    values <<= 64 - 8 * count;
    /* Neighbours are joined: 8 digits into 4 numbers below 100, those into 2, and those into 1. */
    values = (values * 10 + (values >> 8)) & 0x00ff00ff00ff00ffU;
    values = (values * 100 + (values >> 16)) & 0x0000ffff0000ffffU;
    *number = (values * 10000 + (values >> 32)) & 0xffffffffU;
    *text = hpa_after(*text, count);
    return true;
}

/* The high bit of each byte that is no hexadecimal digit in lower case. */
static inline uint64_t hpa_non_hex_bytes(uint64_t word)
{
    /* Without its high bit, no byte carries into the next in the sums below. */
    uint64_t low = word & HPA_IN_EACH_BYTE(0x7f);
    /* Adding 0x80 - '0' sets the high bit from '0' up, and adding 0x7f - '9' sets it above '9'. */
    uint64_t digits = (low + HPA_IN_EACH_BYTE(0x80 - '0')) ^ (low + HPA_IN_EACH_BYTE(0x7f - '9'));
    /* The same for 'a' to 'f'. */
    uint64_t letters = (low + HPA_IN_EACH_BYTE(0x80 - 'a')) ^ (low + HPA_IN_EACH_BYTE(0x7f - 'f'));
    return (~(digits | letters) | word) & HPA_IN_EACH_BYTE(0x80);
}

/* The value of a word's first 1 to 8 bytes, which are hexadecimal digits. */
static inline uint32_t hpa_hex_value(uint64_t word, size_t count)
{
    /* What follows the number is shifted out, and leading zeros come in. */
    word <<= 64 - 8 * count;
    /* A digit's value is its low four bits, and a letter's is 9 more: 'a' is 0x61. */
    uint64_t values = (word & HPA_IN_EACH_BYTE(0x0f)) + (word >> 6 & HPA_IN_EACH_BYTE(1)) * 9;
    /* Each product adds a part, shifted, to the part after it: 8 digits become 4 bytes, */
    values = values * (1 + (16 << 8)) >> 8 & 0x00ff00ff00ff00ffU;
    /* those become 2 halves, */
    values = values * (1 + (256 << 16)) >> 16 & 0x0000ffff0000ffffU;
    /* and those become one number. */
    return (uint32_t)(values * (1 + (UINT64_C(65536) << 32)) >> 32);
}

/* The same as hpa_take_hex, and faster for up to 15 digits in lower case. */
static inline bool hpa_take_lower_hex(hpa_text *text, uint64_t *number)
{
    if (text->length < 2 * sizeof(uint64_t))
        return hpa_take_hex(text, number);
    uint64_t first = hpa_word_at(text->data), second = hpa_word_at(text->data + 8),
             first_others = hpa_non_hex_bytes(first),
             others = first_others ? first_others : hpa_non_hex_bytes(second);
    size_t count = others ? (size_t)__builtin_ctzll(others) / 8 + (first_others ? 0 : 8) : 0;
    if (!count || hpa_hex_digits[(uint8_t)text->data[count]])
        return hpa_take_hex(text, number);
    *number = count <= 8 ? hpa_hex_value(first, count)
                         : (uint64_t)hpa_hex_value(first, 8) << 4 * (count - 8)
                               | hpa_hex_value(second, count - 8);
    *text = hpa_after(*text, count);
    return true;
}
