#include "readers/heaptrack/plain_events.h"

#include <endian.h>

/*
 * How many of 8 bytes are lower-case hexadecimal digits, and their value: hpa_take_hex without its
 * loop. The lengths of ids are as good as random, so the loop would mispredict its end on most
 * lines. All 8 bytes are worked on at once, in one word.
 */
static inline size_t leading_hex(const char *text, uint32_t *value)
{
    const uint64_t ONES = 0x0101010101010101U, HIGH_BITS = ONES * 0x80;
    /* The first character goes into the lowest byte. */
    uint64_t bytes;
    memcpy(&bytes, text, sizeof bytes);
    bytes = le64toh(bytes);
    /* Without its high bit, no byte carries into the next in the sums below. */
    uint64_t low = bytes & ~HIGH_BITS;
    /* Adding 0x80 - '0' sets the high bit from '0' up, and adding 0x7f - '9' sets it above '9'. */
    uint64_t digits = (low + ONES * (0x80 - '0')) & ~(low + ONES * (0x7f - '9'));
    /* The same for 'a' to 'f'. */
    uint64_t letters = (low + ONES * (0x80 - 'a')) & ~(low + ONES * (0x7f - 'f'));
    /* The high bit of each byte that is neither, or is not ASCII. */
    uint64_t others = (~(digits | letters) | bytes) & HIGH_BITS;
    /* The lowest of those ends the number. */
    size_t count = others ? (size_t)__builtin_ctzll(others) / 8 : 8;

    /* A digit's value is its low four bits, and a letter's is 9 more: 'a' is 0x61. */
    uint64_t nibbles = (bytes & ONES * 0x0f) + ((letters & HIGH_BITS) >> 7) * 9;
    /* Neighbours are joined, the earlier one on top: 8 digits into 4 bytes, */
    nibbles = (nibbles << 4 | nibbles >> 8) & 0x00ff00ff00ff00ffU;
    /* those into 2 halves, */
    nibbles = (nibbles << 8 | nibbles >> 16) & 0x0000ffff0000ffffU;
    /* and those into one number of 8 digits. */
    nibbles = (nibbles << 16 | nibbles >> 32) & 0xffffffffU;
    /* The digits made of what follows the number are the lowest, and are shifted out. */
    *value = (uint32_t)(nibbles >> (32 - 4 * count));
    return count;
}

/* Lines are parsed in batches, so that their kinds can be fetched from memory ahead of their use.
 */
void hpa_replay_plain_events(hpa_stream *stream, hpa_replay *replay, char *last_record)
{
    enum { BATCH = 64, LONGEST_ID = 7, LONGEST_LINE = LONGEST_ID + 3 };
    for (size_t count = BATCH; count == BATCH;) {
        uint32_t kinds[BATCH];
        bool frees[BATCH];
        const char *at = stream->unread.data, *end = hpa_end(stream->unread);
        for (count = 0; count < BATCH && end - at >= LONGEST_LINE && (at[0] == '+') + (at[0] == '-')
                        && at[1] == ' ';
             count++) {
            uint32_t kind;
            size_t digits = leading_hex(at + 2, &kind);
            if (!digits || digits > LONGEST_ID || at[2 + digits] != '\n'
                || kind >= replay->kinds.count)
                break;
            __builtin_prefetch(&replay->kinds.items[kind], 1);
            kinds[count] = kind;
            frees[count] = at[0] == '-';
            at += digits + 3;
        }
        stream->unread = hpa_between(at, end);
        if (count)
            *last_record = frees[count - 1] ? '-' : '+';
        for (size_t i = 0; i < count; i++) {
            stream->line++;
            hpa_replay_event(replay, kinds[i], frees[i]);
        }
    }
}
