/*
 * Lets other threads read, decompress and parse the blocks of a text file before its reader gets to
 * them. They leave a result for each stretch of plain lines, which the reader may take in place of
 * those lines. Everything else, and every error, goes the reader's ordinary way and in the file's
 * order, so the number of threads changes no output.
 */
#pragma once

#include "base/stream.h"

enum { HPA_MOST_JOBS = 64 };

/* The first member of a reader's own result. */
typedef struct {
    hpa_text text; /* whole lines, with their newlines */
    uint32_t lines;
    uint32_t size; /* of the whole result, in bytes */
} hpa_stretch;

/* The results of one block, in the order of their text. */
typedef struct {
    hpa_pool *pool;
    hpa_buffer bytes;
} hpa_stretches;

/* Runs on any thread, so it may touch nothing but its arguments. */
typedef void hpa_block_parser(hpa_text lines, hpa_stretches *results);

/* Room for a result of at most `size` bytes. It counts once hpa_keep_stretch has been called. */
static inline void *hpa_reserve_stretch(hpa_stretches *results, size_t size)
{
    HPA_RESERVE(results->pool, results->bytes, results->bytes.count + size + sizeof(uint64_t));
    return results->bytes.items + results->bytes.count;
}

static inline void hpa_keep_stretch(hpa_stretches *results, hpa_text text, size_t lines,
                                    size_t size)
{
    size = (size + sizeof(uint64_t) - 1) & ~(sizeof(uint64_t) - 1);
    hpa_stretch *stretch = (void *)(results->bytes.items + results->bytes.count);
    *stretch = (hpa_stretch){text, (uint32_t)lines, (uint32_t)size};
    results->bytes.count += size;
}

typedef struct {
    hpa_stream *stream;
    hpa_text results; /* of the stream's block, not passed yet */
    struct hpa_block_queue *queue;
} hpa_parse_ahead;

/*
 * From now on `stream` is filled a block of whole lines at a time, and only when it is used up. Its
 * pool must be used by nothing else. `jobs` counts the caller's thread; 0 is one for each
 * processor. The threads end with `pool`, of which the stream's pool must be an older child.
 */
hpa_parse_ahead *hpa_start_parse_ahead(hpa_pool *pool, hpa_stream *stream, uint32_t jobs,
                                       hpa_block_parser *parse);

/* The block's next result that the reader has not passed, or NULL. */
static inline const hpa_stretch *hpa_next_stretch(hpa_parse_ahead *ahead)
{
    const char *position = hpa_stream_peek(ahead->stream, 1).data;
    while (ahead->results.length) {
        const hpa_stretch *stretch = (const void *)ahead->results.data;
        /* A line past the limit is for hpa_stream_line to refuse. */
        if (stretch->text.data >= position
            && stretch->text.length <= hpa_limit_value(ahead->stream->limits, HPA_LIMIT_LINE))
            return stretch;
        ahead->results = hpa_after(ahead->results, stretch->size);
    }
    return NULL;
}

/* The result that starts where the reader is, or NULL. */
static inline const void *hpa_stretch_here(hpa_parse_ahead *ahead)
{
    const hpa_stretch *stretch = hpa_next_stretch(ahead);
    return stretch && stretch->text.data == ahead->stream->unread.data ? stretch : NULL;
}

static inline void hpa_pass_stretch(hpa_stream *stream, const hpa_stretch *stretch)
{
    hpa_stream_skip(stream, stretch->text.length);
    stream->line += stretch->lines;
}

/* For a block parser: consumes a line, and gives it with its newline. */
static inline bool hpa_take_whole_line(hpa_text *lines, hpa_text *line)
{
    const char *newline = memchr(lines->data, '\n', lines->length);
    if (!newline)
        return false;
    *line = hpa_between(lines->data, newline + 1);
    *lines = hpa_after(*lines, line->length);
    return true;
}
