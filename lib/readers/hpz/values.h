/* The numbers and strings that an hpz payload is made of. Private to its reader. */
#pragma once

#include "readers/hpz/layout.h"
#include "readers/reader.h"

typedef struct {
    hpa_reader *reader;
    hpa_profile *profile;
    hpa_stream *stream;
    uint32_t version;
    bool has_coverage;
    hpa_strings strings;
    hpa_ids mappings, label_sets; /* the profile's id for each of the file's numbers */
    uint32_t valued_metrics;      /* those whose values have been read */
    hpa_buffer bytes;
} hpz_reader;

static inline void require(const hpz_reader *self, bool holds, const char *otherwise)
{
    if (!holds)
        hpa_malformed(self->reader, "damaged hpz file: %s", otherwise);
}

static inline uint64_t get_number(hpz_reader *self)
{
    uint64_t number = 0;
    hpa_stream_peek(self->stream, HPA_VARINT_BYTES);
    if (!hpa_take_varint(&self->stream->unread, &number))
        require(self, false,
                self->stream->unread.length < HPA_VARINT_BYTES ? "it is cut off"
                                                               : "a number has more than 64 bits");
    return number;
}

static inline uint32_t get_below(hpz_reader *self, uint64_t bound, const char *otherwise)
{
    uint64_t number = get_number(self);
    require(self, number < bound, otherwise);
    return (uint32_t)number;
}

static inline size_t get_count(hpz_reader *self)
{
    uint64_t count = get_number(self);
    hpa_check_count(self->profile, count);
    return (size_t)count;
}

/* Valid until the next call. */
static inline hpa_text get_bytes(hpz_reader *self, uint64_t length)
{
    for (self->bytes.count = 0; self->bytes.count < length;) {
        hpa_text chunk = hpa_stream_peek(self->stream, 1);
        require(self, chunk.length, "it is cut off");
        chunk.length = (size_t)HPA_MIN(chunk.length, length - self->bytes.count);
        hpa_append(self->reader->pool, &self->bytes, chunk);
        hpa_stream_skip(self->stream, chunk.length);
    }
    return hpa_buffer_text(&self->bytes);
}

static inline const char *get_string(hpz_reader *self)
{
    uint32_t code =
        get_below(self, HPA_HPZ_KNOWN_STRING + self->strings.count, "a string does not exist");
    if (code != HPA_HPZ_NEW_STRING)
        return code == HPA_HPZ_NO_STRING ? NULL : self->strings.items[code - HPA_HPZ_KNOWN_STRING];
    uint64_t length = get_number(self);
    require(self, length, "a string is empty");
    hpa_check_limit(self->reader->pool, &self->profile->limits, HPA_LIMIT_LINE, length);
    hpa_check_count(self->profile, self->strings.count / 4);
    const char *string = hpa_profile_string(self->profile, get_bytes(self, length));
    HPA_PUSH(self->reader->pool, self->strings, string);
    return string;
}

static inline const char *get_name(hpz_reader *self)
{
    const char *name = get_string(self);
    require(self, name, "a name is missing");
    return name;
}
