#include "base/stream.h"

#include "base/platform.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* Small enough to stay in the processor's cache. */
enum { WINDOW_BYTES = 256 * 1024 };

static void widen(hpa_stream *stream, size_t capacity)
{
    if (capacity > stream->window.capacity)
        stream->window =
            (hpa_window){hpa_resize(stream->pool, stream->window.bytes, capacity, 1), capacity};
}

static bool fill_window(hpa_stream *stream)
{
    if (stream->drained)
        return false;
    hpa_window *window = &stream->window;
    size_t kept = stream->unread.length;
    if (kept && stream->unread.data != window->bytes)
        memmove(window->bytes, stream->unread.data, kept);
    if (kept >= window->capacity / 2)
        widen(stream, HPA_MAX(window->capacity * 2, WINDOW_BYTES));
    stream->unread.data = window->bytes;
    size_t got = stream->produce(stream, window->bytes + kept, window->capacity - kept);
    stream->unread.length += got;
    stream->produced += got;
    stream->drained = got == 0;
    return got > 0;
}

hpa_stream *hpa_stream_new(hpa_pool *pool, const hpa_limits *limits, hpa_producer *produce,
                           void *state)
{
    hpa_stream *stream = HPA_NEW(pool, hpa_stream, 1);
    *stream = (hpa_stream){.pool = pool,
                           .limits = limits,
                           .unread = {"", 0},
                           .fill = fill_window,
                           .produce = produce,
                           .producer_state = state};
    return stream;
}

typedef struct {
    int descriptor;
    hpa_progress *progress;
} open_file;

static void close_descriptor(void *descriptor)
{
    close(*(int *)descriptor);
}

static size_t read_file(hpa_stream *stream, char *into, size_t room)
{
    const open_file *file = stream->producer_state;
    ssize_t got;
    do
        got = read(file->descriptor, into, room);
    while (got < 0 && errno == EINTR);
    if (got < 0)
        hpa_fail(stream->pool, HPA_BAD_INPUT, "%s", strerror(errno));
    if (file->progress)
        file->progress("read", stream->produced, stream->file_size, got == 0);
    return (size_t)got;
}

hpa_stream *hpa_stream_of_descriptor(hpa_pool *pool, const hpa_limits *limits, int descriptor,
                                     hpa_progress *progress)
{
    open_file *file = HPA_NEW(pool, open_file, 1);
    *file = (open_file){.descriptor = descriptor, .progress = progress};
    hpa_stream *stream = hpa_stream_new(pool, limits, read_file, file);
    struct stat status;
    if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode))
        stream->file_size = (uint64_t)status.st_size;
    return stream;
}

hpa_stream *hpa_stream_open(hpa_pool *pool, const hpa_limits *limits, const char *path,
                            hpa_progress *progress)
{
    if (hpa_same(path, "-"))
        return hpa_stream_of_descriptor(pool, limits, STDIN_FILENO, progress);
    int *descriptor = HPA_NEW(pool, int, 1);
    *descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (*descriptor < 0)
        hpa_fail(pool, HPA_BAD_INPUT, "%s", strerror(errno));
    hpa_own(pool, descriptor, close_descriptor);
    return hpa_stream_of_descriptor(pool, limits, *descriptor, progress);
}

hpa_stream *hpa_stream_of_text(hpa_pool *pool, const hpa_limits *limits, hpa_text content)
{
    hpa_stream *stream = hpa_stream_new(pool, limits, NULL, NULL);
    stream->unread = content;
    stream->produced = content.length;
    stream->drained = true;
    return stream;
}

hpa_text hpa_stream_hand_over_lines(hpa_stream *stream, hpa_window *spare)
{
    const char *newline;
    while (!(newline = hpa_find_last(stream->unread, '\n')))
        if (stream->unread.length > (size_t)4 * WINDOW_BYTES || !hpa_stream_fill(stream))
            return hpa_text_of(NULL);
    hpa_text lines = hpa_between(stream->unread.data, newline + 1);
    hpa_stream_skip(stream, lines.length);
    if (stream->window.bytes) {
        hpa_window full = stream->window;
        stream->window = *spare;
        *spare = full;
        widen(stream, full.capacity);
        memcpy(stream->window.bytes, stream->unread.data, stream->unread.length);
        stream->unread.data = stream->window.bytes;
    }
    return lines;
}

void hpa_refuse_lone_returns(hpa_pool *pool, hpa_text text)
{
    text = hpa_trim(text);
    if (memchr(text.data, '\r', text.length) && !memchr(text.data, '\n', text.length)
        && !memchr(text.data, '\0', text.length))
        hpa_fail(pool, HPA_BAD_INPUT,
                 "lines end in a carriage return alone; convert them with tr '\\r' '\\n'");
}

const char *hpa_stream_seek(hpa_stream *stream, char terminator)
{
    for (size_t searched = 0;;) {
        hpa_text fresh = hpa_after(stream->unread, searched);
        const char *found = memchr(fresh.data, terminator, fresh.length);
        if (found)
            return found;
        searched = stream->unread.length;
        if (searched > hpa_limit_value(stream->limits, HPA_LIMIT_LINE)) {
            stream->line += terminator == '\n';
            hpa_fail_for_limit(stream->pool, stream->limits, HPA_LIMIT_LINE);
        }
        if (hpa_stream_fill(stream))
            continue;
        if (terminator == '\n' && !stream->line)
            hpa_refuse_lone_returns(stream->pool, stream->unread);
        return NULL;
    }
}

bool hpa_stream_ends_early(hpa_stream *stream)
{
    bool inside_line = hpa_trim(stream->unread).length > 0;
    stream->line += inside_line;
    hpa_stream_skip(stream, stream->unread.length);
    return inside_line || stream->cut;
}

void hpa_stream_skip_title(hpa_stream *stream, const char *opening)
{
    enum { WIDEST_INDENT = 256 };
    hpa_text line;
    while (!hpa_starts(hpa_trim(hpa_stream_peek(stream, WIDEST_INDENT)), opening)
           && hpa_stream_line(stream, &line))
        continue;
}
