#include "base/source.h"

#include "base/decoder.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* Small enough to stay in the processor's cache. */
enum { WINDOW_BYTES = 256 * 1024 };

hpa_source *hpa_source_new(hpa_pool *pool, const hpa_limits *limits, hpa_producer *produce,
                           void *state)
{
    hpa_source *source = HPA_NEW(pool, hpa_source, 1);
    *source = (hpa_source){.pool = pool,
                           .limits = limits,
                           .unread = {"", 0},
                           .produce = produce,
                           .producer_state = state};
    return source;
}

typedef struct {
    int descriptor;
    uint64_t size;
    hpa_progress *progress;
} open_file;

static void close_file(void *file)
{
    close(((open_file *)file)->descriptor);
}

static size_t read_file(hpa_source *source, char *into, size_t room)
{
    const open_file *file = source->producer_state;
    ssize_t got;
    do
        got = read(file->descriptor, into, room);
    while (got < 0 && errno == EINTR);
    if (got < 0)
        hpa_fail(source->pool, HPA_BAD_INPUT, "%s", strerror(errno));
    if (file->progress)
        file->progress("read", source->produced, file->size, got == 0);
    return (size_t)got;
}

hpa_source *hpa_source_open(hpa_pool *pool, const hpa_limits *limits, const char *path,
                            hpa_progress *progress)
{
    open_file *file = HPA_NEW(pool, open_file, 1);
    *file = (open_file){.descriptor = STDIN_FILENO, .progress = progress};
    if (strcmp(path, "-") != 0) {
        file->descriptor = open(path, O_RDONLY | O_CLOEXEC);
        if (file->descriptor < 0)
            hpa_fail(pool, HPA_BAD_INPUT, "%s", strerror(errno));
        hpa_own(pool, file, close_file);
    }
    struct stat status;
    if (fstat(file->descriptor, &status) == 0 && S_ISREG(status.st_mode))
        file->size = (uint64_t)status.st_size;
    return hpa_source_new(pool, limits, read_file, file);
}

hpa_source *hpa_source_of_text(hpa_pool *pool, const hpa_limits *limits, hpa_text content)
{
    hpa_source *source = hpa_source_new(pool, limits, NULL, NULL);
    source->unread = content;
    source->produced = content.length;
    source->drained = true;
    return source;
}

bool hpa_source_fill(hpa_source *source)
{
    if (source->drained)
        return false;
    size_t kept = source->unread.length;
    if (kept && source->unread.data != source->window)
        memmove(source->window, source->unread.data, kept);
    if (kept >= source->capacity / 2) {
        size_t capacity = HPA_MAX(source->capacity * 2, WINDOW_BYTES);
        source->window = hpa_resize(source->pool, source->window, capacity, 1);
        source->capacity = capacity;
    }
    source->unread.data = source->window;
    size_t got = source->produce(source, source->window + kept, source->capacity - kept);
    source->unread.length += got;
    source->produced += got;
    source->drained = got == 0;
    return got > 0;
}

static void refuse_lone_returns(hpa_pool *pool, hpa_text text)
{
    text = hpa_trim(text);
    if (memchr(text.data, '\r', text.length) && !memchr(text.data, '\n', text.length)
        && !memchr(text.data, '\0', text.length))
        hpa_fail(pool, HPA_BAD_INPUT,
                 "lines end in a carriage return alone; convert them with tr '\\r' '\\n'");
}

const char *hpa_source_seek(hpa_source *source, char terminator)
{
    for (size_t searched = 0;;) {
        hpa_text fresh = hpa_after(source->unread, searched);
        const char *found = memchr(fresh.data, terminator, fresh.length);
        if (found)
            return found;
        searched = source->unread.length;
        if (searched > hpa_limit_value(source->limits, HPA_LIMIT_LINE)) {
            source->line += terminator == '\n';
            hpa_fail_for_limit(source->pool, source->limits, HPA_LIMIT_LINE);
        }
        if (hpa_source_fill(source))
            continue;
        if (terminator == '\n' && !source->line)
            refuse_lone_returns(source->pool, source->unread);
        return NULL;
    }
}

bool hpa_source_ends_early(hpa_source *source)
{
    bool inside_line = hpa_trim(source->unread).length > 0;
    source->line += inside_line;
    hpa_source_skip(source, source->unread.length);
    return inside_line || source->cut;
}

void hpa_source_skip_title(hpa_source *source, const char *opening)
{
    enum { WIDEST_INDENT = 256 };
    hpa_text line;
    while (!hpa_starts(hpa_trim(hpa_source_peek(source, WIDEST_INDENT)), opening)
           && hpa_source_line(source, &line))
        continue;
}

typedef struct {
    const char *path;
    hpa_buffer content;
} text_file;

static void load_text_file(hpa_pool *pool, void *argument)
{
    static const hpa_limits limits = {0};
    text_file *file = argument;
    hpa_pool *scratch = hpa_pool_new(pool);
    hpa_source *source = hpa_decoded(hpa_source_open(scratch, &limits, file->path, NULL));
    do {
        if (source->produced > hpa_limit_value(&limits, HPA_LIMIT_LINE))
            hpa_fail(pool, HPA_BAD_INPUT, "larger than %" PRIu64 " bytes",
                     hpa_limit_value(&limits, HPA_LIMIT_LINE));
    } while (hpa_source_fill(source));
    if (source->cut)
        hpa_fail(pool, HPA_BAD_INPUT, "the file is cut off");
    refuse_lone_returns(pool, source->unread);
    hpa_append(pool, &file->content, source->unread);
    hpa_pool_free(scratch);
}

hpa_text hpa_read_text_file(hpa_pool *pool, const char *path)
{
    text_file file = {.path = path};
    if (!hpa_attempt(pool, load_text_file, &file))
        hpa_fail(pool, hpa_failure(pool)->status, "%s: %s", path, hpa_failure(pool)->message);
    return hpa_buffer_text(&file.content);
}
