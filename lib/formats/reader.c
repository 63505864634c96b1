#include "formats/reader.h"

#include "base/decoder.h"
#include "base/read_ahead.h"
#include "formats/format.h"
#include "model/events.h"

#include <stdio.h>

const char *hpa_input_name(const char *path)
{
    return hpa_same(path, "-") ? "standard input" : path;
}

static const char *position(const hpa_reader *reader)
{
    const hpa_stream *stream = reader->stream;
    if (stream && stream->line)
        return hpa_format(reader->pool, "%s:%" PRIu64, reader->name, stream->line);
    if (stream && hpa_stream_offset(stream))
        return hpa_format(reader->pool, "%s: offset %" PRIu64, reader->name,
                          hpa_stream_offset(stream));
    return reader->name;
}

void hpa_reader_warn(hpa_reader *reader, const char *code, const char *format, ...)
{
    if (hpa_find_note(&reader->profile->warnings, code))
        return;
    va_list arguments;
    va_start(arguments, format);
    const char *message = hpa_format_list(reader->pool, format, arguments);
    va_end(arguments);
    hpa_warn(reader->profile, code, hpa_format(reader->pool, "%s: %s", position(reader), message));
}

void hpa_report_cut(hpa_reader *reader, uint64_t whole, const char *unit)
{
    if (!whole)
        hpa_malformed(reader,
                      "the file is cut off before its first whole %s (or lacks its final newline)",
                      unit);
    hpa_reader_warn(reader, HPA_CUT_OFF,
                    "the file is cut off here; using the %" PRIu64 " whole %s%s before", whole,
                    unit, whole == 1 ? "" : "s");
}

hpa_replay *hpa_reader_replay(hpa_reader *reader)
{
    const hpa_read_options *options = reader->options;
    bool has_clock = reader->profile->properties[HPA_PROPERTY_TIME_UNIT] != NULL;
    reader->told_events = true;
    return hpa_replay_new(reader->pool, reader->profile, options->listener, options->moments,
                          has_clock ? options->moment_count : 0);
}

bool hpa_take_line(hpa_text *head, hpa_text *line)
{
    if (!hpa_take_field(head, "\n", line))
        return false;
    *line = hpa_trim(*line);
    return true;
}

bool hpa_opens_with(hpa_text head, const char *opening)
{
    enum { TITLE_LINES = 8 };
    hpa_text line;
    for (int count = 0; count < TITLE_LINES && hpa_take_line(&head, &line);
         count += line.length > 0)
        if (hpa_starts(line, opening))
            return true;
    return false;
}

hpa_frame_id hpa_cached_frame(hpa_reader *reader, hpa_frame_cache *cache, hpa_text text)
{
    uint32_t id = hpa_intern(reader->pool, &cache->texts, text);
    if (id == cache->frames.count) {
        hpa_check_count(reader->profile, id + 1);
        HPA_PUSH(reader->pool, cache->frames,
                 hpa_intern_frame(reader->profile, cache->parse(reader->profile, text)));
    }
    return cache->frames.items[id];
}

typedef struct {
    hpa_reader reader;
    const char *path;
    hpa_text content;
    const hpa_format_info *format;
} reading;

static void read_profile(hpa_pool *pool, void *argument)
{
    reading *job = argument;
    hpa_reader *reader = &job->reader;
    const hpa_read_options *options = reader->options;
    reader->stream = job->path
                         ? hpa_open_decoded(pool, &options->limits, job->path, options->progress)
                         : hpa_decoded(hpa_stream_of_text(pool, &options->limits, job->content));
    if (!hpa_stream_peek(reader->stream, 1).length)
        hpa_malformed(reader, reader->stream->cut
                                  ? "the compressed stream is cut off before any content"
                                  : "the file is empty");
    const hpa_format_info *format = job->format ? job->format : hpa_detect_format(reader);
    hpa_set_property(reader->profile, HPA_PROPERTY_FORMAT, format->name);
    hpa_set_property(reader->profile, HPA_PROPERTY_PROFILER, format->title);
    format->read(reader);
    hpa_profile_finish(reader->profile);
    if (options->listener.callback && !reader->told_events
        && !hpa_tell_profile(reader->profile, options->listener))
        hpa_fail(pool, HPA_STOPPED, "stopped by the event callback");
}

static hpa_profile *read_input(hpa_pool *pool, reading job)
{
    hpa_reader *reader = &job.reader;
    if (reader->options->format)
        job.format = hpa_readable_format(pool, reader->options->format);
    reader->profile = hpa_profile_new(pool, &reader->options->limits);
    reader->pool = hpa_pool_new(pool);
    if (!hpa_attempt(reader->pool, read_profile, &job)) {
        hpa_error *error = hpa_failure(pool);
        if (error->status != HPA_BAD_INPUT)
            hpa_fail_again(pool);
        const char *message = hpa_format(pool, "%s: %s", position(reader), error->message);
        (void)snprintf(error->message, sizeof error->message, "%s", message);
        error->line = reader->stream ? reader->stream->line : 0;
        error->offset = reader->stream ? hpa_stream_offset(reader->stream) : 0;
        hpa_fail_again(pool);
    }
    hpa_pool_free(reader->pool);
    return reader->profile;
}

hpa_profile *hpa_read(hpa_pool *pool, const char *path, const hpa_read_options *options)
{
    return read_input(pool, (reading){.reader = {.name = hpa_input_name(path), .options = options},
                                      .path = path});
}

hpa_profile *hpa_read_text(hpa_pool *pool, const char *name, hpa_text content,
                           const hpa_read_options *options)
{
    return read_input(pool,
                      (reading){.reader = {.name = name, .options = options}, .content = content});
}
