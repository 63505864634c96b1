#include "readers/reader.h"

const char *hpa_input_name(const char *path)
{
    return hpa_same(path, "-") ? "standard input" : path;
}

const char *hpa_reader_position(const hpa_reader *reader)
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
    hpa_warn(reader->profile, code,
             hpa_format(reader->pool, "%s: %s", hpa_reader_position(reader), message));
}

void hpa_reader_omit(hpa_reader *reader, hpa_omission omission, const char *format, ...)
{
    if (hpa_omits(&reader->profile->coverage, omission))
        return;
    va_list arguments;
    va_start(arguments, format);
    const char *message = hpa_format_list(reader->pool, format, arguments);
    va_end(arguments);
    hpa_omit(reader->profile, omission,
             hpa_format(reader->pool, "%s: %s", hpa_reader_position(reader), message));
}

void hpa_report_cut(hpa_reader *reader, uint64_t whole, const char *unit)
{
    if (!whole)
        hpa_malformed(reader,
                      "the file is cut off before its first whole %s (or lacks its final newline)",
                      unit);
    hpa_reader_omit(reader, HPA_CUT_OFF,
                    "the file is cut off here; using the %" PRIu64 " whole %s%s before", whole,
                    unit, whole == 1 ? "" : "s");
}

bool hpa_reader_line(hpa_reader *reader, bool (*is_well_formed)(hpa_text line), hpa_text *line)
{
    hpa_stream *stream = reader->stream;
    if (hpa_stream_line(stream, line))
        return true;
    *line = stream->unread;
    if (stream->cut || !hpa_trim(*line).length || !is_well_formed(hpa_trim(*line)))
        return false;
    hpa_stream_skip(stream, line->length);
    stream->line++;
    hpa_reader_warn(reader, HPA_MAY_BE_CUT,
                    "the last line has no newline; it counts, but the file may have been cut here");
    return true;
}

hpa_replay *hpa_reader_replay(hpa_reader *reader)
{
    const hpa_read_options *options = reader->options;
    bool has_clock = reader->profile->properties[HPA_PROPERTY_TIME_UNIT] != NULL;
    reader->told_events = true;
    hpa_replay *replay = hpa_replay_new(reader->pool, reader->profile, options->listener,
                                        options->moments, has_clock ? options->moment_count : 0);
    replay->skips_rates = options->skips_rates && !options->keeps_events;
    replay->surveys_pages = options->surveys_pages;
    if (options->keeps_events)
        replay->log = hpa_event_log_new(reader->profile->pool);
    return replay;
}

bool hpa_take_line(hpa_text *head, hpa_text *line)
{
    if (!hpa_take_field(head, "\n", line))
        return false;
    *line = hpa_trim(*line);
    return true;
}

hpa_text hpa_opening_line(hpa_text head, const char *opening)
{
    enum { TITLE_LINES = 8 };
    hpa_text line;
    for (int count = 0; count < TITLE_LINES && hpa_take_line(&head, &line);
         count += line.length > 0)
        if (hpa_starts(line, opening))
            return line;
    return hpa_text_of(NULL);
}

void hpa_mark_language(hpa_profile *profile, const char *suffix, hpa_language language)
{
    HPA_EACH (frame, profile->frames)
        if (hpa_ends(hpa_text_of(frame->file), suffix))
            frame->language = (uint8_t)language;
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
