#include "base/text_file.h"

#include "base/decoder.h"

typedef struct {
    const char *path;
    hpa_buffer content;
} text_file;

static void load_text_file(hpa_pool *pool, void *argument)
{
    static const hpa_limits limits = {0};
    text_file *file = argument;
    hpa_pool *scratch = hpa_pool_new(pool);
    hpa_stream *stream = hpa_decoded(hpa_stream_open(scratch, &limits, file->path, NULL));
    do {
        if (stream->produced > hpa_limit_value(&limits, HPA_LIMIT_LINE))
            hpa_fail(pool, HPA_BAD_INPUT, "larger than %" PRIu64 " bytes",
                     hpa_limit_value(&limits, HPA_LIMIT_LINE));
    } while (hpa_stream_fill(stream));
    if (stream->cut)
        hpa_fail(pool, HPA_BAD_INPUT, "the file is cut off");
    hpa_refuse_lone_returns(pool, stream->unread);
    hpa_append(pool, &file->content, stream->unread);
    hpa_pool_free(scratch);
}

hpa_text hpa_read_text_file(hpa_pool *pool, const char *path)
{
    text_file file = {.path = path};
    if (!hpa_attempt(pool, load_text_file, &file))
        hpa_fail(pool, hpa_failure(pool)->status, "%s: %s", path, hpa_failure(pool)->message);
    return hpa_buffer_text(&file.content);
}
