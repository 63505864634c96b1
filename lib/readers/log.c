#include "readers/log.h"

#include "base/option_name.h"
#include "readers/log_escapes.h"

#define NO_BREAK_SPACE "\xc2\xa0"

/* Drops each "ESC [ parameters letter". */
static hpa_text without_colours(hpa_log *log, hpa_text line)
{
    log->plain.count = 0;
    for (hpa_text plain; hpa_take_field(&line, "\x1b[", &plain);) {
        hpa_append(log->reader->pool, &log->plain, plain);
        size_t length = 0;
        while (length < line.length && line.data[length] >= ' ' && line.data[length] < '@')
            length++;
        line = hpa_after(line, HPA_MIN(length + 1, line.length));
    }
    return hpa_buffer_text(&log->plain);
}

/* Text that was copied from a CI host's page has no-break spaces. */
static hpa_text with_plain_spaces(hpa_log *log, hpa_text line)
{
    log->spaced.count = 0;
    for (hpa_text word; hpa_take_field(&line, NO_BREAK_SPACE, &word);) {
        hpa_append(log->reader->pool, &log->spaced, word);
        hpa_append_string(log->reader->pool, &log->spaced, " ");
    }
    return hpa_buffer_text(&log->spaced);
}

static bool mentions_report(hpa_text line)
{
    return hpa_mentions_lsan(line) || hpa_mentions_memcheck(line);
}

static bool next_in_file(hpa_log *log, hpa_text *line)
{
    hpa_stream *stream = log->reader->stream;
    log->is_at_cut = !hpa_stream_line(stream, line);
    if (!log->is_at_cut)
        return true;
    *line = stream->unread;
    if (!line->length)
        return false;
    hpa_stream_skip(stream, line->length);
    stream->line++;
    return true;
}

bool hpa_log_line(hpa_log *log, hpa_text *line)
{
    if (!log->pending.length) {
        if (!next_in_file(log, line))
            return false;
        log->unescaped.count = 0;
        if (hpa_unescape_log_line(log->reader->pool, hpa_trim(*line), mentions_report,
                                  &log->unescaped))
            log->pending = hpa_buffer_text(&log->unescaped);
    }
    if (log->pending.length)
        hpa_take_field(&log->pending, "\n", line);
    log->is_unended = log->is_at_cut && !log->pending.length;
    if (memchr(line->data, '\x1b', line->length))
        *line = without_colours(log, *line);
    if (hpa_find(*line, NO_BREAK_SPACE))
        *line = with_plain_spaces(log, *line);
    *line = hpa_trim(*line);
    return true;
}

bool hpa_split_at(hpa_text line, const char *marker, hpa_text *before, hpa_text *after)
{
    const char *at = hpa_find(line, marker);
    if (at && before)
        *before = hpa_between(line.data, at);
    if (at && after)
        *after = hpa_between(at + strlen(marker), hpa_end(line));
    return at != NULL;
}

bool hpa_has_any(hpa_text text, const char *const *markers)
{
    while (*markers && !hpa_find(text, *markers))
        markers++;
    return *markers != NULL;
}

bool hpa_mentions_lsan(hpa_text text)
{
    static const char *const MARKERS[] = {"==ERROR: LeakSanitizer: detected memory leaks",
                                          "==LeakSanitizer has encountered a fatal error",
                                          "object(s) allocated from:",
                                          "byte(s) leaked in ",
                                          "count      bytes template",
                                          NULL};
    return hpa_has_any(text, MARKERS);
}

bool hpa_mentions_memcheck(hpa_text text)
{
    static const char *const MARKERS[] = {"== Memcheck, a memory error detector",
                                          "== HEAP SUMMARY:",
                                          "== LEAK SUMMARY:",
                                          "lost in loss record ",
                                          "reachable in loss record ",
                                          NULL};
    return hpa_has_any(text, MARKERS);
}

void hpa_warn_of_other_reports(hpa_reader *reader, const char *format)
{
    if (hpa_find_note(&reader->profile->warnings, "other-reports")
        || hpa_omits(&reader->profile->coverage, HPA_LEAKS_NOT_RECORDED))
        return;
    const char *message = hpa_format(
        reader->pool, "another tool's leak reports are not counted; %s %s reads those instead",
        hpa_option_name(reader->pool, "from"), format);
    /* Whoever names the format has chosen between the two tools. */
    if (reader->options->format)
        hpa_reader_warn(reader, "other-reports", "%s", message);
    else
        hpa_reader_omit(reader, HPA_LEAKS_NOT_RECORDED, "%s", message);
}

const char *hpa_log_advice(hpa_text text)
{
    static const struct {
        const char *marker, *advice;
    } SIGNS[] = {
        {"== Massif, a heap profiler",
         "this is what Massif prints as it runs; give its massif.out.PID file"},
        {"== DHAT, a dynamic heap",
         "this is what DHAT prints as it runs; give its dhat.out.PID file"},
        {"heaptrack output will be written to ",
         "this is what heaptrack prints as it runs; give the file that it names"},
        {"Use \"--rerun-failed --output-on-failure\"",
         "tests failed, and CTest may have hidden their leak reports; run it with "
         "--output-on-failure"},
        {"==    at 0x", "this is a Valgrind log without a leak report; run Memcheck with "
                        "--leak-check=full, and without -q"},
    };
    for (size_t i = 0; i < HPA_COUNT(SIGNS); i++)
        if (hpa_find(text, SIGNS[i].marker))
            return SIGNS[i].advice;
    return NULL;
}
