#include "readers/heaptrack/plain_events.h"

#include "base/digits.h"

typedef struct {
    hpa_stretch stretch;
    uint32_t highest;  /* of the events */
    uint32_t events[]; /* for each line its id times 2, plus 1 for a free */
} event_run;

enum { LONGEST_ID = 7, SHORTEST_LINE = 4, LONGEST_LINE = LONGEST_ID + 3 };

/* Consumes the plain events at the front of `lines`, and counts them. */
static size_t take_events(hpa_text *lines, event_run *run)
{
    const char *at = lines->data, *end = hpa_end(*lines);
    size_t count = 0;
    /* '+' and '-' differ in two bits. One test for both leaves no branch to mispredict. */
    while (end - at >= LONGEST_LINE && !((at[0] - '+') & ~2) && at[1] == ' ') {
        /* The next line cannot be read before this one's length is known. The quickest way to that
         * is the bit 0x20, which all digits have and a newline lacks. */
        uint64_t word = hpa_word_at(at + 2);
        size_t digits = (size_t)__builtin_ctzll((~word & HPA_IN_EACH_BYTE(0x20)) | 1ULL << 63) / 8;
        if (!digits || at[2 + digits] != '\n' || hpa_non_hex_bytes(word) << (64 - 8 * digits))
            break;
        uint32_t kind = hpa_hex_value(word, digits);
        run->events[count++] = kind << 1 | (at[0] == '-');
        at += digits + 3;
    }
    uint32_t highest = 0;
    for (size_t i = 0; i < count; i++)
        highest = HPA_MAX(highest, run->events[i]);
    run->highest = highest;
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
        size_t count = take_events(&lines, run);
        if (count)
            hpa_keep_stretch(results, hpa_between(start, lines.data), count,
                             sizeof *run + count * sizeof *run->events);
    } while (hpa_take_whole_line(&lines, &other));
}

/* Kinds come in no order, and fill more than the cache. So each is fetched some events early. */
enum { EVENTS_EARLY = 32 };

static inline __attribute__((always_inline)) void fetch_early(const hpa_block_kind *kinds,
                                                              const event_run *run, size_t index)
{
    const hpa_block_kind *kind = &kinds[run->events[HPA_MIN(index, run->stretch.lines - 1)] >> 1];
    __builtin_prefetch(kind, 1);
    __builtin_prefetch(&kind->temporary, 1);
}

static void replay_run(hpa_stream *stream, hpa_replay *replay, const event_run *run)
{
    for (size_t i = 0; i < run->stretch.lines; i++) {
        fetch_early(replay->kinds.items, run, i + EVENTS_EARLY);
        stream->line++;
        hpa_replay_event(replay, run->events[i] >> 1, run->events[i] & 1);
    }
}

/* For a replay without a log or a listener. The sums of a local copy can stay in registers. */
static void sum_run(hpa_stream *stream, hpa_replay *replay, const event_run *run)
{
    hpa_replay copy = *replay;
    for (size_t i = 0, count = run->stretch.lines; i < count; i++) {
        fetch_early(copy.kinds.items, run, i + EVENTS_EARLY);
        stream->line++;
        hpa_sum_blocks(&copy, run->events[i] >> 1, 1, run->events[i] & 1);
    }
    *replay = copy;
}

void hpa_replay_plain_events(hpa_parse_ahead *ahead, hpa_replay *replay, char *last_record)
{
    /* A run with an id that is not defined is left to the reader, which says so at its line. */
    for (const event_run *run;
         (run = hpa_stretch_here(ahead)) && run->highest >> 1 < replay->kinds.count;) {
        if (replay->log || replay->listener.callback || run->stretch.lines < EVENTS_EARLY)
            replay_run(ahead->stream, replay, run);
        else
            sum_run(ahead->stream, replay, run);
        hpa_stream_skip(ahead->stream, run->stretch.text.length);
        *last_record = run->events[run->stretch.lines - 1] & 1 ? '-' : '+';
    }
}
