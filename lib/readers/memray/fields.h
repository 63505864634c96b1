/* The fields that memray's header and records are made of. Where the file ends inside one, the
 * functions here return 0 and set `is_short`, so that a record needs only one test at its end. */
#pragma once

#include "readers/reader.h"

typedef struct {
    hpa_reader *reader;
    hpa_stream *stream;
    bool is_short;
    bool ends_in_zero; /* the last byte that was read is 0 */
} hpa_memray_input;

/* Notes that the file ends inside a field, and consumes what there is of it. */
static inline uint64_t hpa_memray_run_out(hpa_memray_input *input)
{
    input->is_short = true;
    hpa_stream_skip(input->stream, input->stream->unread.length);
    return 0;
}

/* A little-endian number of at most 8 bytes. */
static inline uint64_t hpa_memray_fixed(hpa_memray_input *input, size_t size)
{
    hpa_text rest = hpa_stream_peek(input->stream, size);
    if (rest.length < size)
        return hpa_memray_run_out(input);
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++)
        value |= (uint64_t)(uint8_t)rest.data[i] << 8 * i;
    input->ends_in_zero = !rest.data[size - 1];
    hpa_stream_skip(input->stream, size);
    return value;
}

static inline uint64_t hpa_memray_varint(hpa_memray_input *input)
{
    hpa_text rest = hpa_stream_peek(input->stream, HPA_VARINT_BYTES);
    uint64_t value;
    if (!hpa_take_varint(&rest, &value)) {
        if (rest.length >= HPA_VARINT_BYTES)
            hpa_malformed(input->reader, "a number does not fit in 64 bits");
        return hpa_memray_run_out(input);
    }
    input->ends_in_zero = !rest.data[-1];
    input->stream->unread = rest;
    return value;
}

/* A field that is written as its difference from `last`, which it then replaces. */
static inline uint64_t hpa_memray_delta(hpa_memray_input *input, uint64_t *last)
{
    return *last = hpa_after_step(*last, hpa_memray_varint(input));
}

/* The text up to a NUL. It is valid until the next field is read. */
static inline hpa_text hpa_memray_text(hpa_memray_input *input)
{
    hpa_stream *stream = input->stream;
    const char *end = memchr(stream->unread.data, '\0', stream->unread.length);
    if (!end && !(end = hpa_stream_seek(stream, '\0'))) {
        hpa_memray_run_out(input);
        return hpa_text_of(NULL);
    }
    hpa_text text = hpa_between(stream->unread.data, end);
    hpa_check_limit(stream->pool, stream->limits, HPA_LIMIT_LINE, text.length);
    hpa_stream_skip(stream, text.length + 1);
    input->ends_in_zero = true;
    return text;
}

static inline const char *hpa_memray_string(hpa_memray_input *input)
{
    return hpa_profile_string(input->reader->profile, hpa_memray_text(input));
}

/* Whether the record just read was written in full. memray grows its file with zeros, so after a
 * crash these may complete half a record. No record starts with a zero. */
static inline bool hpa_memray_is_whole(hpa_memray_input *input)
{
    if (input->is_short || !input->ends_in_zero)
        return !input->is_short;
    hpa_text next = hpa_stream_peek(input->stream, 1);
    input->is_short = !next.length || !next.data[0];
    return !input->is_short;
}
