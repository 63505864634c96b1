/* One record a line, its kind in the first character. Every number is hexadecimal. */
#include "readers/heaptrack/traces.h"
#include "readers/reader.h"

#include <endian.h>

enum { NEWEST_VERSION = 3, FIRST_VERSION_WITH_LENGTHS = 3 };

typedef struct {
    hpa_reader *reader;
    hpa_replay *replay;
    hpa_pool *tables; /* ends before the profile's own tables are filled */
    uint64_t version, page_bytes, peak_pages;
    bool in_command, has_trailer;
    hpa_buffer command;

    /* All three count from 1; entry 0 stands for none. */
    hpa_strings strings;
    hpa_ids
        pointer_ends; /* into pointer_frames, which has several for a pointer with inlined calls */
    hpa_traces traces;
    hpa_ids pointer_frames, pointers, stack;

} heaptrack_reader;

static bool take_number(hpa_text *line, uint64_t *number)
{
    return hpa_take(line, " ") && hpa_take_hex(line, number);
}

static bool parse_version(hpa_text line, uint64_t *version)
{
    uint64_t tool;
    return hpa_take(&line, "v") && take_number(&line, &tool) && take_number(&line, version)
           && !line.length;
}

static bool detect(hpa_text head)
{
    enum { TITLE_LINES = 8 };
    hpa_text line;
    uint64_t version;
    for (int count = 0; count < TITLE_LINES && hpa_take_line(&head, &line);
         count += line.length > 0)
        if (parse_version(line, &version))
            return true;
    return false;
}

static inline uint64_t read_number(heaptrack_reader *self, hpa_text *line)
{
    uint64_t number;
    if (!take_number(line, &number))
        hpa_malformed(self->reader, "expected a hexadecimal number below 2^64");
    return number;
}

static inline uint32_t read_id(heaptrack_reader *self, hpa_text *line, size_t defined,
                               const char *what)
{
    uint64_t id = read_number(self, line);
    if (id >= defined)
        hpa_malformed(self->reader, "%s %" PRIx64 " is not defined yet", what, id);
    return (uint32_t)id;
}

static const char *read_string_id(heaptrack_reader *self, hpa_text *line)
{
    return self->strings.items[read_id(self, line, self->strings.count, "string")];
}

/* "s TEXT", or "s LENGTH TEXT". Paths that were edited afterwards leave the length wrong. */
static void read_string(heaptrack_reader *self, hpa_text *line)
{
    if (self->version >= FIRST_VERSION_WITH_LENGTHS)
        read_number(self, line);
    hpa_check_count(self->reader->profile, self->strings.count);
    HPA_PUSH(self->tables, self->strings,
             hpa_profile_string(self->reader->profile, hpa_trim(*line)));
    line->length = 0;
}

/* "i ADDRESS MODULE [FUNCTION [FILE LINE [FUNCTION FILE LINE]...]]", innermost first. */
static void read_pointer(heaptrack_reader *self, hpa_text *line)
{
    hpa_frame frame = {.address = read_number(self, line)};
    frame.module = read_string_id(self, line);
    do {
        frame.function = line->length ? read_string_id(self, line) : NULL;
        frame.file = line->length ? read_string_id(self, line) : NULL;
        frame.line = line->length ? (uint32_t)read_number(self, line) : 0;
        hpa_check_count(self->reader->profile, self->pointer_frames.count + 1);
        HPA_PUSH(self->tables, self->pointer_frames,
                 hpa_intern_frame(self->reader->profile, frame));
    } while (line->length);
    HPA_PUSH(self->tables, self->pointer_ends, (uint32_t)self->pointer_frames.count);
}

/* "t POINTER CALLER" */
static void read_trace(heaptrack_reader *self, hpa_text *line)
{
    uint32_t pointer = read_id(self, line, self->pointer_ends.count, "instruction pointer");
    uint32_t caller = read_id(self, line, (size_t)self->traces.count + 1, "trace");
    hpa_check_limit(self->tables, &self->reader->profile->limits, HPA_LIMIT_FRAMES,
                    self->traces.count);
    hpa_add_trace(self->tables, &self->traces, pointer, caller);
}

static hpa_stack_id record_of(heaptrack_reader *self, uint32_t trace)
{
    hpa_profile *profile = self->reader->profile;
    hpa_stack_id record = hpa_trace_record(&self->traces, trace);
    if (record != HPA_NONE)
        return record;
    hpa_trace_pointers(self->tables, &self->traces, trace, &profile->limits, &self->pointers);
    self->stack.count = 0;
    HPA_EACH (pointer, self->pointers)
        for (uint32_t i = *pointer ? self->pointer_ends.items[*pointer - 1] : 0;
             i < self->pointer_ends.items[*pointer]; i++)
            hpa_extend_stack(self->tables, profile, &self->stack, self->pointer_frames.items[i]);
    /* Traces are distinct already, so their stacks need no lookup. */
    record = hpa_append_record(profile, hpa_record_of(&self->stack));
    hpa_set_trace_record(self->tables, &self->traces, trace, record);
    return record;
}

/* "a SIZE TRACE": a kind of block, which "+" and "-" name by its number from 0. */
static void read_block_kind(heaptrack_reader *self, hpa_text *line)
{
    uint64_t size = read_number(self, line);
    hpa_append_kind(self->replay,
                    record_of(self, read_id(self, line, (size_t)self->traces.count + 1, "trace")),
                    size);
}

static void read_suppression(heaptrack_reader *self, hpa_text line)
{
    hpa_profile *profile = self->reader->profile;
    hpa_check_count(profile, profile->suppressions.count + 1);
    if (hpa_take(&line, " leak:") && line.length)
        HPA_PUSH(profile->pool, profile->suppressions, hpa_profile_string(profile, line));
}

static void read_command(heaptrack_reader *self, const char *separator, hpa_text text)
{
    hpa_append_string(self->reader->pool, &self->command, self->command.count ? separator : "");
    hpa_append(self->reader->pool, &self->command, text);
    hpa_check_limit(self->reader->pool, &self->reader->profile->limits, HPA_LIMIT_LINE,
                    self->command.count);
    self->in_command = true;
}

static void read_record(heaptrack_reader *self, hpa_text whole)
{
    hpa_text line = hpa_after(whole, 1);
    bool in_command = self->in_command;
    self->in_command = false;
    switch (!line.length || line.data[0] == ' ' ? whole.data[0] : '?') {
    case '+':
        hpa_replay_allocate(self->replay,
                            read_id(self, &line, self->replay->kinds.count, "allocation"));
        break;
    case '-':
        hpa_replay_free(self->replay,
                        read_id(self, &line, self->replay->kinds.count, "allocation"));
        break;
    case 't':
        read_trace(self, &line);
        break;
    case 'a':
        read_block_kind(self, &line);
        break;
    case 'i':
        read_pointer(self, &line);
        break;
    case 's':
        read_string(self, &line);
        break;
    case 'c':
        hpa_replay_tick(self->replay, read_number(self, &line));
        break;
    case 'R': {
        uint64_t pages = read_number(self, &line);
        self->peak_pages = HPA_MAX(self->peak_pages, pages);
        break;
    }
    case 'I':
        self->page_bytes = read_number(self, &line);
        read_number(self, &line);
        break;
    case 'A':
        hpa_reader_warn(
            self->reader, "attached",
            "heaptrack was attached to a running process; what it had allocated before is unknown");
        break;
    case 'S':
        read_suppression(self, line);
        return;
    case 'X':
        read_command(self, " ", hpa_trim(line));
        return;
    case 'x':
    case 'm':
        hpa_malformed(
            self->reader,
            "this is a raw heaptrack file, without symbols; `heaptrack -i` interprets it");
    default:
        /* An argument's newline continues the command on the next line. */
        if (!in_command)
            hpa_malformed(self->reader, "unknown record '%.*s'", HPA_QUOTE(whole));
        read_command(self, "\n", whole);
        return;
    }
    if (line.length)
        hpa_malformed(self->reader, "unexpected '%.*s' at the end of a record", HPA_QUOTE(line));
}

/* How many of 8 bytes are lower-case hexadecimal digits, and their value. The lengths of ids
 * are as good as random, so a loop would mispredict its end on most lines. */
static inline size_t leading_hex(const char *text, uint32_t *value)
{
    const uint64_t ONES = 0x0101010101010101U, HIGH_BITS = ONES * 0x80;
    uint64_t bytes;
    memcpy(&bytes, text, sizeof bytes);
    bytes = le64toh(bytes);
    uint64_t low = bytes & ~HIGH_BITS;
    uint64_t digits = (low + ONES * (0x80 - '0')) & ~(low + ONES * (0x7f - '9'));
    uint64_t letters = (low + ONES * (0x80 - 'a')) & ~(low + ONES * (0x7f - 'f'));
    uint64_t others = (~(digits | letters) | bytes) & HIGH_BITS;
    size_t count = others ? (size_t)__builtin_ctzll(others) / 8 : 8;

    uint64_t nibbles = (bytes & ONES * 0x0f) + ((letters & HIGH_BITS) >> 7) * 9;
    nibbles = (nibbles << 4 | nibbles >> 8) & 0x00ff00ff00ff00ffU;
    nibbles = (nibbles << 8 | nibbles >> 16) & 0x0000ffff0000ffffU;
    nibbles = (nibbles << 16 | nibbles >> 32) & 0xffffffffU;
    *value = (uint32_t)(nibbles >> (32 - 4 * count));
    return count;
}

/*
 * Nearly all of a file is "+ KIND" and "- KIND". This takes the well-formed ones straight from
 * the window, in batches, so that their kinds can be fetched from memory ahead of their use.
 */
static void replay_plain_events(heaptrack_reader *self)
{
    enum { BATCH = 64, LONGEST_ID = 7, LONGEST_LINE = LONGEST_ID + 3 };
    hpa_stream *stream = self->reader->stream;
    hpa_replay *replay = self->replay;
    for (size_t count = BATCH; count == BATCH;) {
        uint32_t kinds[BATCH];
        bool frees[BATCH];
        const char *at = stream->unread.data, *end = hpa_end(stream->unread);
        for (count = 0; count < BATCH && end - at >= LONGEST_LINE && (at[0] == '+') + (at[0] == '-')
                        && at[1] == ' ';
             count++) {
            uint32_t kind;
            size_t digits = leading_hex(at + 2, &kind);
            if (!digits || digits > LONGEST_ID || at[2 + digits] != '\n'
                || kind >= replay->kinds.count)
                break;
            __builtin_prefetch(&replay->kinds.items[kind], 1);
            kinds[count] = kind;
            frees[count] = at[0] == '-';
            at += digits + 3;
        }
        stream->unread = hpa_between(at, end);
        for (size_t i = 0; i < count; i++) {
            stream->line++;
            hpa_replay_event(replay, kinds[i], frees[i]);
        }
    }
}

static void read_version(heaptrack_reader *self)
{
    hpa_text line;
    do {
        if (!hpa_stream_line(self->reader->stream, &line))
            hpa_malformed(self->reader, "expected heaptrack's version line, as in 'v 10400 3'");
    } while (!parse_version(hpa_trim(line), &self->version));
    if (self->version < 1 || self->version > NEWEST_VERSION)
        hpa_malformed(self->reader,
                      "heaptrack file version %" PRIu64 " is not known; versions up to %d are",
                      self->version, NEWEST_VERSION);
}

static void read_heaptrack(hpa_reader *reader)
{
    hpa_profile *profile = reader->profile;
    hpa_set_property(profile, HPA_PROPERTY_TIME_UNIT, "ms");
    heaptrack_reader self = {.reader = reader,
                             .replay = hpa_reader_replay(reader),
                             .tables = hpa_pool_new(reader->pool)};
    HPA_PUSH(self.tables, self.strings, NULL);
    HPA_PUSH(self.tables, self.pointer_ends, 0);

    read_version(&self);
    for (hpa_text line; hpa_stream_line(reader->stream, &line); replay_plain_events(&self)) {
        line = hpa_trim(line);
        if (hpa_starts(line, "#"))
            self.has_trailer = self.has_trailer || hpa_starts(line, "# strings:");
        else if (line.length)
            read_record(&self, line);
    }
    if (hpa_stream_ends_early(reader->stream) || !self.has_trailer)
        hpa_report_cut(reader, self.replay->event, "event");
    hpa_pool_free(self.tables);

    /* No clock follows the last events; heaptrack puts them a millisecond later. */
    hpa_replay_tick(self.replay, hpa_add(reader->pool, self.replay->clock, 1));
    hpa_replay_finish_trace(self.replay);
    profile->properties[HPA_PROPERTY_COMMAND] =
        hpa_profile_string(profile, hpa_buffer_text(&self.command));
    if (self.peak_pages && self.page_bytes)
        hpa_set_fact(profile, HPA_FACT_PEAK_RSS,
                     hpa_multiply(reader->pool, self.peak_pages, self.page_bytes));
    hpa_set_fact(profile, HPA_FACT_STACKS_MAY_BE_CUT, 1);
}

const hpa_readable hpa_heaptrack_readable = {
    .name = "heaptrack", .title = "heaptrack", .detect = detect, .read = read_heaptrack};
