#include "readers/heaptrack/plain_events.h"

typedef struct {
    hpa_stretch stretch;
    uint32_t events[]; /* for each line its id times 2, plus 1 for a free */
} event_run;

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
    if (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)
        bytes = __builtin_bswap64(bytes);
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

enum { LONGEST_ID = 7, SHORTEST_LINE = 4, LONGEST_LINE = LONGEST_ID + 3 };

/* Consumes the plain events at the front of `lines`, and counts them. */
static size_t take_events(hpa_text *lines, uint32_t *events)
{
    const char *at = lines->data, *end = hpa_end(*lines);
    size_t count = 0;
    /* '+' and '-' differ in two bits. One test for both leaves no branch to mispredict. */
    while (end - at >= LONGEST_LINE && !((at[0] - '+') & ~2) && at[1] == ' ') {
        uint32_t kind;
        size_t digits = leading_hex(at + 2, &kind);
        if (!digits || digits > LONGEST_ID || at[2 + digits] != '\n')
            break;
        events[count++] = kind << 1 | (at[0] == '-');
        at += digits + 3;
    }
    *lines = hpa_between(at, end);
    return count;
}

void hpa_parse_plain_events(hpa_text lines, hpa_stretches *results)
{
    hpa_text other;
    do {
        const char *start = lines.data;
        event_run *run = hpa_reserve_stretch(
            results, sizeof *run + lines.length / SHORTEST_LINE * sizeof *run->events);
        size_t count = take_events(&lines, run->events);
        if (count)
            hpa_keep_stretch(results, hpa_between(start, lines.data), count,
                             sizeof *run + count * sizeof *run->events);
    } while (hpa_take_whole_line(&lines, &other));
}

/* Kinds come in no order, and fill more than the cache. So each is fetched some events early. */
static void replay_run(hpa_stream *stream, hpa_replay *replay, const event_run *run)
{
    enum { EVENTS_EARLY = 24 };
    const size_t count = run->stretch.lines, defined = replay->kinds.count;
    for (size_t i = 0; i < count; i++) {
        uint32_t kind = run->events[i] >> 1;
        size_t later = run->events[HPA_MIN(i + EVENTS_EARLY, count - 1)] >> 1;
        if (later < defined) {
            __builtin_prefetch(&replay->kinds.items[later], 1);
            __builtin_prefetch(&replay->kinds.items[later].total_at_peak, 1);
        }
        stream->line++;
        if (kind >= defined)
            hpa_fail(replay->pool, HPA_BAD_INPUT, "allocation %" PRIx32 " is not defined yet",
                     kind);
        hpa_replay_event(replay, kind, run->events[i] & 1);
    }
    hpa_stream_skip(stream, run->stretch.text.length);
}

void hpa_replay_plain_events(hpa_parse_ahead *ahead, hpa_replay *replay, char *last_record)
{
    for (const event_run *run; (run = hpa_stretch_here(ahead));) {
        replay_run(ahead->stream, replay, run);
        *last_record = run->events[run->stretch.lines - 1] & 1 ? '-' : '+';
    }
}
