/* Lists grow as their entries arrive, so a false count costs no memory. The checksum comes last,
 * so every value is checked as if there were none. */
#include "base/decoder.h"
#include "model/sizes.h"
#include "readers/hpz/layout.h"
#include "readers/reader.h"

typedef struct {
    hpa_reader *reader;
    hpa_profile *profile;
    hpa_stream *stream;
    hpa_strings strings;
    hpa_buffer bytes;
} hpz_reader;

static bool detect(hpa_text head)
{
    return hpa_starts(head, "\x89HPZ"); /* the rest of the magic may be what is damaged */
}

static void require(const hpz_reader *self, bool holds, const char *otherwise)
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

static size_t get_count(hpz_reader *self)
{
    uint64_t count = get_number(self);
    hpa_check_count(self->profile, count);
    return (size_t)count;
}

/* Valid until the next call. */
static hpa_text get_bytes(hpz_reader *self, uint64_t length)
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

static const char *get_string(hpz_reader *self)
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

static const char *get_name(hpz_reader *self)
{
    const char *name = get_string(self);
    require(self, name, "a name is missing");
    return name;
}

/* `count` for a name that a later release has added. */
static unsigned get_index_of_name(hpz_reader *self, const char *const *names, unsigned count)
{
    const char *name = get_name(self);
    unsigned index = 0;
    while (index < count && !hpa_same(names[index], name))
        index++;
    return index;
}

static void read_description(hpz_reader *self)
{
    enum { MOST_WARNINGS = 1000 };
    hpa_profile *profile = self->profile;
    for (size_t left = get_count(self); left; left--) {
        unsigned property = get_index_of_name(self, hpa_property_names, HPA_PROPERTIES);
        const char *value = get_string(self);
        if (property < HPA_PROPERTIES)
            profile->properties[property] = value;
    }
    for (size_t left = get_count(self); left; left--) {
        unsigned fact = get_index_of_name(self, hpa_fact_names, HPA_FACTS);
        uint64_t value = get_number(self);
        if (fact < HPA_FACTS)
            hpa_set_fact(profile, (hpa_fact)fact, value);
    }
    for (int size_class = 1; size_class < HPA_SIZE_CLASSES; size_class++)
        require(self,
                hpa_class_bound(profile, size_class - 1) < hpa_class_bound(profile, size_class),
                "the bounds of the size classes do not rise");
    for (size_t left = get_below(self, MOST_WARNINGS, "too many warnings"); left; left--) {
        const char *code = get_name(self);
        hpa_warn(profile, code, get_name(self));
    }
    for (size_t left = get_count(self); left; left--) {
        const char *pattern = get_string(self);
        if (pattern)
            HPA_PUSH(profile->pool, profile->suppressions, pattern);
    }
}

static void read_frames(hpz_reader *self)
{
    uint64_t address = 0;
    for (size_t left = get_count(self); left; left--) {
        hpa_frame frame = {.kind =
                               (uint16_t)get_below(self, HPA_FRAME_KINDS, "unknown kind of frame")};
        frame.label = get_string(self);
        frame.function = get_string(self);
        frame.file = get_string(self);
        frame.module = get_string(self);
        frame.line = get_below(self, 1ULL << 32, "a line number has more than 32 bits");
        frame.homonym = get_below(self, UINT32_MAX, "too many functions have one name");
        frame.has_offset = get_below(self, 2, "a flag is neither 0 nor 1");
        frame.offset = frame.has_offset ? get_number(self) : 0;
        frame.address = address = hpa_after_step(address, get_number(self));
        hpa_append_frame(self->profile, frame);
    }
}

static void read_records(hpz_reader *self)
{
    static const char TOO_MUCH[] = "a stack shares more frames than the one before it has";
    hpa_pool *pool = self->reader->pool;
    hpa_profile *profile = self->profile;
    hpa_ids stack = {0};
    hpa_record before = {0};
    for (size_t left = get_count(self); left; left--) {
        const char *type = get_string(self);
        stack.count = get_below(self, before.depth + 1, TOO_MUCH);
        uint32_t outer = get_below(self, before.depth - stack.count + 1, TOO_MUCH);
        for (uint64_t own = get_number(self); own; own--)
            hpa_extend_stack(pool, profile, &stack,
                             get_below(self, profile->frames.count, "a frame does not exist"));
        for (; outer; outer--)
            hpa_extend_stack(pool, profile, &stack, before.frames[before.depth - outer]);
        hpa_append_record(
            profile,
            (hpa_record){.frames = stack.items, .depth = (uint32_t)stack.count, .type = type});
        before = HPA_LAST(profile->records);
    }
}

static void read_metrics(hpz_reader *self)
{
    hpa_profile *profile = self->profile;
    bool adds_up = false;
    for (size_t left = get_count(self); left; left--) {
        const char *name = get_name(self);
        hpa_metric metric = hpa_find_metric(hpa_text_of(name));
        uint64_t total = get_number(self);
        if (metric >= HPA_STORED_METRICS) {
            hpa_reader_warn(self->reader, "unknown-metric",
                            "passed over the metric '%.*s', which a later release wrote",
                            HPA_QUOTE(hpa_text_of(name)));
            for (size_t record = 0; record < profile->records.count; record++)
                get_number(self);
            continue;
        }
        require(self, !hpa_has(profile, metric), "a metric is repeated");
        require(self, hpa_metric_table[metric].adds_up || !total, "a maximum has a total");
        adds_up = adds_up || hpa_metric_table[metric].adds_up;
        hpa_enable_metrics(profile, HPA_BIT(metric));
        profile->totals[metric] = total;
        for (size_t record = 0; record < profile->records.count; record++)
            profile->columns[metric][record] = get_number(self);
    }
    require(self, adds_up, "it has no metric that adds up");
}

static hpa_stack_id get_later_record(hpz_reader *self, hpa_stack_id record)
{
    return record
           + get_below(self, self->profile->records.count - record, "a stack does not exist");
}

static void read_sizes(hpz_reader *self, hpa_size_rows *rows, bool by_record)
{
    hpa_size_row row = {.record = by_record ? 0 : HPA_NONE};
    for (size_t left = get_count(self); left; left--) {
        if (by_record)
            row.record = get_later_record(self, row.record);
        row.min = get_number(self);
        row.max = hpa_add(self->reader->pool, row.min, get_number(self));
        row.usage.total_blocks = get_number(self);
        row.usage.total_bytes = hpa_after_step(row.usage.total_blocks * row.min, get_number(self));
        row.usage.end_blocks = get_number(self);
        row.usage.end_bytes = hpa_after_step(row.usage.end_blocks * row.min, get_number(self));
        require(self,
                row.min == row.max || !by_record || !hpa_knows(self->profile, HPA_FACT_EXACT_SIZES),
                "an exact size is a range");
        HPA_PUSH(self->profile->pool, *rows, row);
    }
}

static void read_accesses(hpz_reader *self)
{
    hpa_access_run run = {0};
    uint32_t accessed = 0;
    for (size_t left = get_count(self); left; left--) {
        hpa_stack_id record = get_later_record(self, run.record);
        accessed = record == run.record ? accessed + run.length : 0;
        run.record = record;
        run.length = get_below(self, HPA_LONGEST_ACCESSED_BLOCK - accessed + 1,
                               "access counts for too long a block");
        require(self, run.length, "a run of access counts is empty");
        run.count = get_below(self, HPA_SATURATED_ACCESSES + 1, "an access count is too high");
        HPA_PUSH(self->profile->pool, self->profile->accesses, run);
    }
}

static void read_snapshots(hpz_reader *self)
{
    hpa_snapshot snapshot = {0};
    for (size_t left = get_count(self); left; left--) {
        snapshot.number = hpa_add(self->reader->pool, snapshot.number, get_number(self));
        snapshot.time = hpa_add(self->reader->pool, snapshot.time, get_number(self));
        snapshot.heap = get_number(self);
        snapshot.extra = get_number(self);
        snapshot.stacks = get_number(self);
        uint32_t kind = get_below(self, 2ULL * HPA_HPZ_SET_BACK, "unknown kind of snapshot");
        snapshot.clock_rewind = kind >= HPA_HPZ_SET_BACK ? get_number(self) : 0;
        kind %= HPA_HPZ_SET_BACK;
        snapshot.detailed = kind != HPA_HPZ_PLAIN_SNAPSHOT;
        snapshot.marked_peak = kind == HPA_HPZ_PEAK_SNAPSHOT;
        snapshot.shares = get_bytes(self, snapshot.detailed ? get_number(self) : 0);
        hpa_append_snapshot(self->profile, snapshot);
    }
}

static void read_header(hpz_reader *self)
{
    enum { HEADER_BYTES = sizeof HPA_HPZ_MAGIC - 1 + HPA_HPZ_VERSION_BYTES };
    hpa_text head = hpa_stream_peek(self->stream, HEADER_BYTES);
    if (!detect(head))
        hpa_malformed(self->reader, "not an hpz file");
    require(self, head.length >= HEADER_BYTES, "it is cut off");
    require(self, hpa_take(&head, HPA_HPZ_MAGIC), "its magic is changed; was it copied as text?");
    uint32_t version = 0;
    for (size_t i = HPA_HPZ_VERSION_BYTES; i-- > 0;)
        version = version << 8 | (uint8_t)head.data[i];
    require(self, version, "its version is 0");
    if (version > HPA_HPZ_VERSION)
        hpa_malformed(self->reader,
                      "this hpz file has version %" PRIu32
                      ", newer than the version %d that this release reads; upgrade hpanalyze",
                      version, HPA_HPZ_VERSION);
    hpa_stream_skip(self->stream, HEADER_BYTES);
}

static void open_payload(hpz_reader *self)
{
    /* A fuzzer cannot guess checksums, so it may give the payload uncompressed. */
#ifndef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
    enum { ZSTD_HAS_CHECKSUM = 4 };
    hpa_text head = hpa_stream_peek(self->stream, 5);
    require(self, head.length >= 5, "it is cut off");
    require(self, hpa_take(&head, "\x28\xb5\x2f\xfd") && (head.data[0] & ZSTD_HAS_CHECKSUM),
            "no checksummed zstd frame follows its header");
#endif
    self->stream = self->reader->stream = hpa_decoded(self->stream);
}

static void read_hpz(hpa_reader *reader)
{
    hpz_reader self = {.reader = reader, .profile = reader->profile, .stream = reader->stream};
    read_header(&self);
    open_payload(&self);
    read_description(&self);
    read_frames(&self);
    read_records(&self);
    read_metrics(&self);
    read_sizes(&self, &self.profile->sizes, true);
    read_sizes(&self, &self.profile->bins, false);
    read_accesses(&self);
    read_snapshots(&self);
    require(&self, !hpa_stream_peek(self.stream, 1).length, "something follows its end");
    require(&self, !self.stream->cut, "it is cut off");
}

const hpa_readable hpa_hpz_readable = {
    .name = "hpz", .title = "hpz", .detect = detect, .read = read_hpz};
