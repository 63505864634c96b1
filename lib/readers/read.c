#include "readers/read.h"
#include "model/command_suffix.h"
#include "model/invariants.h"

#include "base/decoder.h"
#include "model/events.h"
#include "readers/formats.h"
#include "readers/managed_frames.h"
#include "readers/other_runtimes.h"

#include <stdio.h>

typedef struct {
    hpa_reader reader;
    /* The input is the first of these three that is set. */
    const char *path;
    const int *descriptor;
    hpa_text content;
    const hpa_readable *format;
} reading;

static hpa_stream *open_input(hpa_pool *pool, const reading *job)
{
    const hpa_read_options *options = job->reader.options;
    if (job->path)
        return hpa_decoded(hpa_stream_open(pool, &options->limits, job->path, options->progress));
    return hpa_decoded(job->descriptor ? hpa_stream_of_descriptor(
                           pool, &options->limits, *job->descriptor, options->progress)
                                       : hpa_stream_of_text(pool, &options->limits, job->content));
}

static void read_profile(hpa_pool *pool, void *argument)
{
    reading *job = argument;
    hpa_reader *reader = &job->reader;
    const hpa_read_options *options = reader->options;
    reader->stream = open_input(hpa_pool_new(pool), job);
    if (!hpa_stream_peek(reader->stream, 1).length && !(job->format && job->format->may_be_empty))
        hpa_malformed(reader, reader->stream->cut
                                  ? "the compressed stream is cut off before any content"
                                  : "the file is empty");
    hpa_refuse_other_runtimes(reader);
    const hpa_readable *format = job->format ? job->format : hpa_detect_format(reader);
    hpa_set_property(reader->profile, HPA_PROPERTY_FORMAT, format->name);
    hpa_set_property(reader->profile, HPA_PROPERTY_PROFILER, format->title);
    reader->profile->coverage =
        (hpa_coverage){.recorder = format->title, .evidence = format->shows};
    reader->profile->name = hpa_copy(reader->profile->pool, hpa_text_of(reader->name));
    format->read(reader);
    hpa_mark_managed_files(reader->profile);
    /* The file may have named another format, as an hpz file always does. */
    reader->profile->format_traits = hpa_format_traits_of(reader->profile);
    hpa_take_command_suffix(reader->profile, reader->name);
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
        const char *message =
            hpa_format(pool, "%s: %s", hpa_reader_position(reader), error->message);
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

hpa_profile *hpa_read_descriptor(hpa_pool *pool, const char *name, int descriptor,
                                 const hpa_read_options *options)
{
    return read_input(
        pool, (reading){.reader = {.name = name, .options = options}, .descriptor = &descriptor});
}

hpa_profile *hpa_read_text(hpa_pool *pool, const char *name, hpa_text content,
                           const hpa_read_options *options)
{
    return read_input(pool,
                      (reading){.reader = {.name = name, .options = options}, .content = content});
}
