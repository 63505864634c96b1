/* mpatrol.trace: a tag byte and LEB128 numbers for each event. Its clock counts events. */
#include "model/trace.h"
#include "readers/mpatrol/words.h"
#include "readers/reader.h"

enum { FIRST_VERSION_WITH_SOURCE = 10405, NAME_SLOTS = 32, DEFINES_SLOT = 0x80 };

typedef struct {
    const char *names[NAME_SLOTS + 1];
    bool defined[NAME_SLOTS + 1];
} name_table;

typedef struct {
    hpa_reader *reader;
    hpa_replay *replay;
    bool has_source;
    name_table functions, files;
    hpa_trace *trace;
    uint64_t thread; /* of the last event */
    uint64_t events, live_blocks;
} trace_reader;

static bool detect(hpa_text head)
{
    return hpa_starts(head, HPA_MPATROL_TRACE_MAGIC);
}

/* Like the functions below, false if the file ends first. */
static bool read_number(trace_reader *self, uint64_t *number)
{
    hpa_stream *stream = self->reader->stream;
    bool has_room = hpa_stream_peek(stream, HPA_VARINT_BYTES).length >= HPA_VARINT_BYTES;
    if (hpa_take_varint(&stream->unread, number))
        return true;
    if (has_room)
        hpa_malformed(self->reader, "a number does not fit in 64 bits");
    return false;
}

static bool read_name(trace_reader *self, name_table *table, const char **name)
{
    hpa_stream *stream = self->reader->stream;
    if (!hpa_stream_peek(stream, 1).length)
        return false;
    uint8_t byte = (uint8_t)stream->unread.data[0];
    unsigned slot = byte % DEFINES_SLOT;
    if (slot > NAME_SLOTS || byte == DEFINES_SLOT)
        hpa_malformed(self->reader, "name slot %u is out of range", slot);
    if (byte < DEFINES_SLOT && slot && !table->defined[slot])
        hpa_malformed(self->reader, "name slot %u is not defined yet", slot);
    hpa_stream_skip(stream, 1);
    if (byte > DEFINES_SLOT) {
        const char *end = hpa_stream_seek(stream, '\0');
        if (!end)
            return false;
        hpa_text text = hpa_between(stream->unread.data, end);
        table->names[slot] = hpa_profile_string(self->reader->profile, text);
        table->defined[slot] = true;
        hpa_stream_skip(stream, text.length + 1);
    }
    *name = table->names[slot];
    return true;
}

static bool read_call_site(trace_reader *self, hpa_frame *frame)
{
    uint64_t line;
    if (!self->has_source)
        return true;
    if (!read_number(self, &self->thread) || !read_name(self, &self->functions, &frame->function)
        || !read_name(self, &self->files, &frame->file) || !read_number(self, &line))
        return false;
    frame->line = (uint32_t)line;
    return true;
}

static void allocate(trace_reader *self, hpa_event event, hpa_frame site)
{
    hpa_profile *profile = self->reader->profile;
    bool has_site = site.function || site.file;
    hpa_frame_id frame = has_site ? hpa_intern_frame(profile, site) : 0;
    hpa_record record = {
        .frames = &frame, .depth = has_site, .labels = hpa_trace_labels(self->trace, &event)};
    event.kind = HPA_ALLOCATED;
    event.stack = hpa_intern_record(profile, record);
    if (hpa_trace_feed(self->trace, &event) == HPA_BLOCK_WAS_LIVE)
        hpa_reader_warn(self->reader, "repeated-block",
                        "block %" PRIu64 " is allocated while it is live; both are counted",
                        event.block_number);
    if (++self->live_blocks > profile->facts[HPA_FACT_MOST_LIVE_BLOCKS])
        hpa_set_fact(profile, HPA_FACT_MOST_LIVE_BLOCKS, self->live_blocks);
}

static bool release(trace_reader *self, hpa_event event)
{
    event.kind = HPA_FREED;
    if (hpa_trace_feed(self->trace, &event) == HPA_BLOCK_NOT_LIVE) {
        hpa_reader_warn(self->reader, "unknown-block",
                        "block %" PRIu64
                        " is freed or resized but is not live; such events change no figure",
                        event.block_number);
        return false;
    }
    self->live_blocks--;
    return true;
}

static bool read_event(trace_reader *self, char tag)
{
    hpa_profile *profile = self->reader->profile;
    uint64_t index, address = 0, size = 0;
    hpa_frame site = {0};
    if (tag == 'H' || tag == 'I') {
        hpa_fact fact = tag == 'H' ? HPA_FACT_RESERVED_BYTES : HPA_FACT_INTERNAL_BYTES;
        if (!read_number(self, &address) || !read_number(self, &size))
            return false;
        hpa_set_fact(profile, fact, hpa_add(profile->pool, profile->facts[fact], size));
        return true;
    }
    if (!read_number(self, &index)
        || (tag != 'F' && (!read_number(self, &address) || !read_number(self, &size)))
        || !read_call_site(self, &site))
        return false;
    hpa_event event = {.bytes = size,
                       .time = (double)++self->events,
                       .address = address,
                       .block_number = index,
                       .thread = self->thread,
                       .has_time = true,
                       .has_address = tag != 'F',
                       .has_block_number = true,
                       .has_thread = self->has_source,
                       .is_reallocation = tag == 'R'};
    if ((tag == 'A' || release(self, event)) && tag != 'F')
        allocate(self, event, site);
    hpa_replay_tick(self->replay, self->events);
    return true;
}

/* False if the file ends before its trailer. */
static bool read_events(trace_reader *self)
{
    hpa_stream *stream = self->reader->stream;
    for (hpa_text rest; (rest = hpa_stream_peek(stream, strlen(HPA_MPATROL_TRACE_MAGIC))).length;) {
        char tag = rest.data[0];
        if (tag == 'M')
            return rest.length >= strlen(HPA_MPATROL_TRACE_MAGIC);
        if (!tag || !strchr("ARFHI", tag))
            hpa_malformed(self->reader, "unknown event 0x%02x", (uint8_t)tag);
        hpa_stream_skip(stream, 1);
        if (!read_event(self, tag))
            return false;
    }
    return false;
}

static void read_mpatrol_trace(hpa_reader *reader)
{
    hpa_words words = hpa_open_words(reader, HPA_MPATROL_TRACE_MAGIC);
    uint64_t version = hpa_read_word(&words, "the header");
    hpa_check_mpatrol_version(reader, version);
    hpa_set_property(reader->profile, HPA_PROPERTY_TIME_UNIT, "events");
    trace_reader self = {.reader = reader,
                         .replay = hpa_reader_replay(reader),
                         .has_source = version >= FIRST_VERSION_WITH_SOURCE};
    self.trace = hpa_trace_new(self.replay);
    hpa_replay_tick(self.replay, 0);
    if (read_events(&self))
        hpa_close_words(reader, HPA_MPATROL_TRACE_MAGIC);
    else
        hpa_report_cut(reader, self.events, "event");
    hpa_trace_finish(self.trace);
}

const hpa_readable hpa_mpatrol_trace_readable = {
    .name = "mpatrol-trace",
    .title = "mpatrol trace",
    .detect = detect,
    .read = read_mpatrol_trace,
    .shows = HPA_SHOWS_HEAP,
    .sources = {{"mpatrol's trace", HPA_TRACE_METRICS & ~(HPA_END_METRICS | HPA_TOTAL_METRICS)}}};
