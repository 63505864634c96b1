/* A stream of bytes with a window on it. Decoders stack one source on another. */
#pragma once

#include "base/limit.h"

typedef struct hpa_source hpa_source;

/* Fills part of `into`, and returns 0 only at the end. */
typedef size_t hpa_producer(hpa_source *source, char *into, size_t room);

/* `size` is 0 where it is not known. The last call for a file is `is_over`. */
typedef void hpa_progress(const char *verb, uint64_t done, uint64_t size, bool is_over);

struct hpa_source {
    hpa_pool *pool;
    const hpa_limits *limits;
    hpa_text unread;
    uint64_t produced;
    uint64_t line; /* the last one handed out; 0 in a binary file */
    bool drained;
    bool cut; /* a compressed stream stopped before its end */
    char *window;
    size_t capacity;
    hpa_producer *produce;
    void *producer_state;
};

hpa_source *hpa_source_new(hpa_pool *pool, const hpa_limits *limits, hpa_producer *produce,
                           void *state);

/* "-" is standard input. `progress` may be NULL. */
hpa_source *hpa_source_open(hpa_pool *pool, const hpa_limits *limits, const char *path,
                            hpa_progress *progress);
hpa_source *hpa_source_of_text(hpa_pool *pool, const hpa_limits *limits, hpa_text content);

/* Adds to `unread`, which may move. False at the end of the input. */
bool hpa_source_fill(hpa_source *source);

/* All that is unread: at least `wanted` bytes, unless the input ends first. */
static inline hpa_text hpa_source_peek(hpa_source *source, size_t wanted)
{
    while (source->unread.length < wanted && hpa_source_fill(source))
        continue;
    return source->unread;
}

static inline void hpa_source_skip(hpa_source *source, size_t count)
{
    source->unread = hpa_after(source->unread, count);
}

static inline uint64_t hpa_source_offset(const hpa_source *source)
{
    return source->produced - source->unread.length;
}

/* Fills until `unread` holds `terminator`, within the limit on lines. NULL if it never comes. */
const char *hpa_source_seek(hpa_source *source, char terminator);

/* The next line without its end. A last line that has no newline stays in `unread`. */
static inline bool hpa_source_line(hpa_source *source, hpa_text *line)
{
    const char *newline = memchr(source->unread.data, '\n', source->unread.length);
    if (!newline && !(newline = hpa_source_seek(source, '\n')))
        return false;
    *line = hpa_between(source->unread.data, newline);
    hpa_source_skip(source, line->length + 1);
    source->line++;
    hpa_check_limit(source->pool, source->limits, HPA_LIMIT_LINE, line->length);
    if (line->length && newline[-1] == '\r')
        line->length--;
    return true;
}

/* Once the lines are used up: whether the file stopped inside a line or a compressed stream. */
bool hpa_source_ends_early(hpa_source *source);

/* Passes over the lines before the first that starts, after blanks, with `opening`. */
void hpa_source_skip_title(hpa_source *source, const char *opening);

/* A whole text file of the user's, such as notes or a configuration, without its byte order mark.
 */
hpa_text hpa_read_text_file(hpa_pool *pool, const char *path);
