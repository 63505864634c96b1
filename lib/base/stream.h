/* A stream of bytes with a window on it. Decoders stack one stream on another. */
#pragma once

#include "base/limit.h"
#include "base/progress.h"

typedef struct hpa_stream hpa_stream;

/* Fills part of `into`, and returns 0 only at the end. */
typedef size_t hpa_producer(hpa_stream *stream, char *into, size_t room);

typedef struct {
    char *bytes;
    size_t capacity;
} hpa_window;

struct hpa_stream {
    hpa_pool *pool;
    const hpa_limits *limits;
    hpa_text unread;
    uint64_t produced;
    uint64_t line; /* the last one handed out; 0 in a binary file */
    bool drained;
    bool cut;           /* a compressed stream stopped before its end */
    uint64_t file_size; /* of the regular file that it comes from, or 0 */
    hpa_window window;
    bool (*fill)(hpa_stream *stream);
    hpa_producer *produce;
    void *producer_state;
};

hpa_stream *hpa_stream_new(hpa_pool *pool, const hpa_limits *limits, hpa_producer *produce,
                           void *state);

/* "-" is standard input. `progress` may be NULL. */
hpa_stream *hpa_stream_open(hpa_pool *pool, const hpa_limits *limits, const char *path,
                            hpa_progress *progress);
/* The descriptor stays open. */
hpa_stream *hpa_stream_of_descriptor(hpa_pool *pool, const hpa_limits *limits, int descriptor,
                                     hpa_progress *progress);
hpa_stream *hpa_stream_of_text(hpa_pool *pool, const hpa_limits *limits, hpa_text content);

/* Adds to `unread`, which may move. False at the end of the input. */
static inline bool hpa_stream_fill(hpa_stream *stream)
{
    return stream->fill(stream);
}

/* Consumes the whole lines of about one window. They stay valid in `spare`, whose memory the stream
 * takes in exchange. Empty at the end of the lines, and at a very long one. */
hpa_text hpa_stream_hand_over_lines(hpa_stream *stream, hpa_window *spare);

/* All that is unread: at least `wanted` bytes, unless the input ends first. */
static inline hpa_text hpa_stream_peek(hpa_stream *stream, size_t wanted)
{
    while (stream->unread.length < wanted && hpa_stream_fill(stream))
        continue;
    return stream->unread;
}

static inline void hpa_stream_skip(hpa_stream *stream, size_t count)
{
    stream->unread = hpa_after(stream->unread, count);
}

static inline uint64_t hpa_stream_offset(const hpa_stream *stream)
{
    return stream->produced - stream->unread.length;
}

/* Fills until `unread` holds `terminator`, within the limit on lines. NULL if it never comes. */
const char *hpa_stream_seek(hpa_stream *stream, char terminator);

/* The next line without its end. A last line that has no newline stays in `unread`. */
static inline bool hpa_stream_line(hpa_stream *stream, hpa_text *line)
{
    const char *newline = memchr(stream->unread.data, '\n', stream->unread.length);
    if (!newline && !(newline = hpa_stream_seek(stream, '\n')))
        return false;
    *line = hpa_between(stream->unread.data, newline);
    hpa_stream_skip(stream, line->length + 1);
    stream->line++;
    hpa_check_limit(stream->pool, stream->limits, HPA_LIMIT_LINE, line->length);
    if (line->length && newline[-1] == '\r')
        line->length--;
    return true;
}

/* Once the lines are used up: whether the file stopped inside a line or a compressed stream. */
bool hpa_stream_ends_early(hpa_stream *stream);

/* Passes over the lines before the first that starts, after blanks, with `opening`. */
void hpa_stream_skip_title(hpa_stream *stream, const char *opening);

/* Fails for text whose lines end as on classic Mac OS, which would read as one line. */
void hpa_refuse_lone_returns(hpa_pool *pool, hpa_text text);
