/*
 * One record a line, its kind in the first character. Every number is hexadecimal. A raw file is
 * what the program wrote; heaptrack's interpreter gives it names, and numbers its blocks by kind.
 */
#include "model/trace.h"
#include "readers/heaptrack/modules.h"
#include "readers/heaptrack/plain_events.h"
#include "readers/heaptrack/raw_events.h"
#include "readers/heaptrack/traces.h"

#include <math.h>

/* Versions of the file. */
enum { NEWEST_VERSION = 3, FIRST_VERSION_WITH_LENGTHS = 3 };

/* Releases of heaptrack: the first that writes "R" at a clean exit, one from before 1.0 that wrote
 * no file version, and the first that takes one off its return addresses. */
enum { RELEASE_1_1 = 0x10100, UNVERSIONED_RELEASE = 0x10200, RELEASE_1_3 = 0x10300 };

typedef struct {
    uint64_t release, file;
} versions;

typedef struct {
    hpa_reader *reader;
    hpa_replay *replay;
    hpa_pool *tables; /* ends before the profile's own tables are filled */
    versions version;
    uint64_t page_bytes, peak_pages;
    bool has_trailer;
    char last_record;
    hpa_buffer command;

    /* All three count from 1; entry 0 stands for none. */
    hpa_strings strings;
    hpa_ids pointer_ends; /* into pointer_frames: a pointer has a frame for each inlined call */
    hpa_traces traces;
    hpa_ids pointer_frames, pointers, stack;

    bool is_raw;
    hpa_modules modules;
    hpa_trace *raw_events;
    /* An event is large, so these two are filled in again for each line, and not made anew. */
    hpa_event allocated, freed;
    size_t libraries; /* that an interpreted file names */
} heaptrack_reader;

static inline bool take_number(hpa_text *line, uint64_t *number)
{
    return hpa_take(line, " ") && hpa_take_hex(line, number);
}

static bool parse_version(hpa_text line, versions *version)
{
    if (!hpa_take(&line, "v") || !take_number(&line, &version->release))
        return false;
    version->file = 1;
    return (take_number(&line, &version->file) || version->release == UNVERSIONED_RELEASE)
           && !line.length;
}

static bool detect(hpa_text head)
{
    versions version;
    return parse_version(hpa_opening_line(head, "v "), &version);
}

static inline uint64_t read_number(heaptrack_reader *self, hpa_text *line)
{
    uint64_t number;
    if (!take_number(line, &number))
        hpa_malformed(self->reader, "expected a hexadecimal number below 2^64");
    return number;
}

static inline uint32_t defined_id(heaptrack_reader *self, uint64_t id, size_t defined,
                                  const char *what)
{
    if (id >= defined)
        hpa_malformed(self->reader, "%s %" PRIx64 " is not defined yet", what, id);
    return (uint32_t)id;
}

static inline uint32_t read_id(heaptrack_reader *self, hpa_text *line, size_t defined,
                               const char *what)
{
    return defined_id(self, read_number(self, line), defined, what);
}

static const char *read_string_id(heaptrack_reader *self, hpa_text *line)
{
    return self->strings.items[read_id(self, line, self->strings.count, "string")];
}

/* "s TEXT", or "s LENGTH TEXT". Paths that were edited afterwards leave the length wrong. */
static void read_string(heaptrack_reader *self, hpa_text *line)
{
    if (self->version.file >= FIRST_VERSION_WITH_LENGTHS)
        read_number(self, line);
    hpa_check_count(self->reader->profile, self->strings.count);
    HPA_PUSH(self->tables, self->strings,
             hpa_profile_string(self->reader->profile, hpa_trim(*line)));
    self->libraries += hpa_starts(hpa_trim(*line), "/") && hpa_find(*line, ".so");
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

/* In a raw file, pointer N + 1 is frame N. */
static uint32_t pointer_at(heaptrack_reader *self, uint64_t address)
{
    hpa_profile *profile = self->reader->profile;
    hpa_frame_id frame =
        hpa_intern_frame(profile, hpa_frame_in_modules(profile, &self->modules, address));
    if (frame == self->pointer_frames.count) {
        HPA_PUSH(self->tables, self->pointer_frames, frame);
        HPA_PUSH(self->tables, self->pointer_ends, frame + 1);
    }
    return frame + 1;
}

/* "t POINTER CALLER"; in a raw file, "t ADDRESS CALLER". */
static void read_trace(heaptrack_reader *self, hpa_text *line)
{
    uint32_t pointer = self->is_raw
                           ? pointer_at(self, read_number(self, line))
                           : read_id(self, line, self->pointer_ends.count, "instruction pointer");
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

/* "S leak:PATTERN", or "S LENGTH leak:PATTERN" */
static void read_suppression(heaptrack_reader *self, hpa_text *line)
{
    hpa_profile *profile = self->reader->profile;
    uint64_t length;
    hpa_text pattern = *line;
    pattern = hpa_trim(take_number(&pattern, &length) ? pattern : *line);
    hpa_check_count(profile, profile->suppressions.count + 1);
    if (hpa_take(&pattern, "leak:") && pattern.length)
        HPA_PUSH(profile->pool, profile->suppressions, hpa_profile_string(profile, pattern));
    line->length = 0;
}

/* How many of the coming lines are the rest of the command: those before "I PAGE_SIZE PAGES". */
static size_t count_command_lines(hpa_stream *stream)
{
    enum { REACH = 2 * 4096 }; /* heaptrack keeps 4 KiB of a command */
    hpa_text ahead = hpa_stream_peek(stream, REACH), line;
    ahead.length = HPA_MIN(ahead.length, REACH);
    uint64_t number;
    for (size_t count = 0; hpa_take_line(&ahead, &line); count++)
        if (hpa_take(&line, "I") && take_number(&line, &number) && take_number(&line, &number)
            && !line.length)
            return count;
    return 0;
}

/* "X COMMAND". A newline in an argument is written as it is. */
static void read_command(heaptrack_reader *self, hpa_text *line)
{
    hpa_reader *reader = self->reader;
    bool is_first = !self->command.count;
    self->command.count = 0;
    hpa_append(reader->pool, &self->command, hpa_trim(*line));
    line->length = 0;
    hpa_text more;
    for (size_t left = is_first ? count_command_lines(reader->stream) : 0;
         left && hpa_stream_line(reader->stream, &more); left--) {
        hpa_append_string(reader->pool, &self->command, "\n");
        hpa_append(reader->pool, &self->command, more);
    }
    while (self->command.count
           && (HPA_LAST(self->command) == '\n' || hpa_is_blank(HPA_LAST(self->command))))
        self->command.count--;
}

/* " PATH", which may hold spaces only if its length stands before it. */
static hpa_text read_path(heaptrack_reader *self, hpa_text *line)
{
    uint64_t length = 0;
    if (self->version.file >= FIRST_VERSION_WITH_LENGTHS)
        length = read_number(self, line);
    if (!hpa_take(line, " ") || length > line->length)
        hpa_malformed(self->reader, "expected a path");
    /* A path that was edited afterwards may be longer than it says. */
    while (length < line->length && line->data[length] != ' ')
        length++;
    hpa_text path = {line->data, length};
    *line = hpa_after(*line, length);
    return path;
}

/* A block whose free went unseen stays unfreed, as in heaptrack's own figures. */
static void feed_allocation(heaptrack_reader *self, uint64_t size, hpa_stack_id record,
                            uint64_t address)
{
    self->allocated.bytes = size;
    self->allocated.stack = record;
    self->allocated.address = address;
    hpa_trace_feed(self->raw_events, &self->allocated);
}

static void feed_free(heaptrack_reader *self, uint64_t address)
{
    self->freed.address = address;
    hpa_trace_feed(self->raw_events, &self->freed);
}

/* "+ SIZE TRACE ADDRESS" */
static void read_raw_allocation(heaptrack_reader *self, hpa_text *line)
{
    uint64_t size = read_number(self, line);
    uint32_t trace = read_id(self, line, (size_t)self->traces.count + 1, "trace");
    uint64_t address = read_number(self, line);
    feed_allocation(self, size, record_of(self, trace), address);
}

static void feed_raw_run(heaptrack_reader *self, const hpa_raw_run *run)
{
    hpa_stack_id records[HPA_LONGEST_RAW_RUN];
    hpa_prepare_raw_run(run, &self->traces, self->replay, hpa_trace_blocks(self->raw_events, 0),
                        records);
    for (size_t i = 0; i < run->stretch.lines; i++) {
        const hpa_raw_event *event = &run->events[i];
        self->reader->stream->line++;
        self->last_record = event->frees ? '-' : '+';
        if (!event->frees && records[i] == HPA_NONE)
            records[i] = record_of(
                self, defined_id(self, event->trace, (size_t)self->traces.count + 1, "trace"));
        if (event->frees)
            feed_free(self, event->address);
        else
            feed_allocation(self, event->size, records[i], event->address);
    }
    hpa_stream_skip(self->reader->stream, run->stretch.text.length);
}

/* Like the two functions below, false for a kind of record that is not its own. */
static bool read_raw_record(heaptrack_reader *self, char kind, hpa_text *line)
{
    if (kind == '+') {
        read_raw_allocation(self, line);
    } else if (kind == '-') {
        feed_free(self, read_number(self, line));
    } else if (kind == 'm') {
        hpa_text path = read_path(self, line);
        hpa_load_module(self->reader, &self->modules, path, *line);
        line->length = 0;
    } else {
        return false;
    }
    return true;
}

static bool read_interpreted_record(heaptrack_reader *self, char kind, hpa_text *line)
{
    if (kind == '+' || kind == '-')
        hpa_replay_event(self->replay, read_id(self, line, self->replay->kinds.count, "allocation"),
                         kind == '-');
    else if (kind == 'a')
        read_block_kind(self, line);
    else if (kind == 'i')
        read_pointer(self, line);
    else if (kind == 's')
        read_string(self, line);
    else
        return false;
    return true;
}

static bool read_common_record(heaptrack_reader *self, char kind, hpa_text *line)
{
    switch (kind) {
    case 't':
        read_trace(self, line);
        return true;
    case 'c': {
        /* heaptrack passes over a clock that steps back. */
        uint64_t time = read_number(self, line);
        if (time >= self->replay->clock)
            hpa_replay_tick(self->replay, time);
        return true;
    }
    case 'R': {
        uint64_t pages = read_number(self, line);
        self->peak_pages = HPA_MAX(self->peak_pages, pages);
        if (self->page_bytes)
            hpa_replay_rss(self->replay, hpa_multiply(self->reader->pool, pages, self->page_bytes));
        return true;
    }
    case 'I':
        self->page_bytes = read_number(self, line);
        read_number(self, line);
        return true;
    case 'A':
        hpa_reader_omit(
            self->reader, HPA_ATTACHED,
            "heaptrack was attached to a running process; what it had allocated before is unknown");
        return true;
    case 'S':
        read_suppression(self, line);
        return true;
    case 'X':
        read_command(self, line);
        return true;
    default:
        return false;
    }
}

/* "x PROGRAM" is the first record of a raw file, and of no other. */
static void start_raw_file(heaptrack_reader *self, hpa_text *line)
{
    self->is_raw = true;
    self->raw_events = hpa_trace_new(self->replay);
    self->allocated = (hpa_event){.kind = HPA_ALLOCATED, .has_address = true};
    self->freed = (hpa_event){.kind = HPA_FREED, .has_address = true};
    self->modules.has_return_addresses = self->version.release < RELEASE_1_3;
    if (self->version.file >= FIRST_VERSION_WITH_LENGTHS)
        read_number(self, line);
    self->modules.program = hpa_profile_string(self->reader->profile, hpa_trim(*line));
    line->length = 0;
}

static void read_record(heaptrack_reader *self, hpa_text whole)
{
    hpa_text line = hpa_after(whole, 1);
    char kind = (char)(!line.length || line.data[0] == ' ' ? whole.data[0] : '?');
    if (kind == 'x' && !self->last_record)
        start_raw_file(self, &line);
    else if (!(self->is_raw ? read_raw_record(self, kind, &line)
                            : read_interpreted_record(self, kind, &line))
             && !read_common_record(self, kind, &line))
        hpa_malformed(self->reader, "unknown record '%.*s'", HPA_QUOTE(whole));
    if (line.length)
        hpa_malformed(self->reader, "unexpected '%.*s' at the end of a record", HPA_QUOTE(line));
    self->last_record = kind;
}

static void read_version(heaptrack_reader *self)
{
    hpa_text line;
    do {
        if (!hpa_stream_line(self->reader->stream, &line))
            hpa_malformed(self->reader, "expected heaptrack's version line, as in 'v 10400 3'");
    } while (!parse_version(hpa_trim(line), &self->version));
    if (self->version.file < 1 || self->version.file > NEWEST_VERSION)
        hpa_malformed(self->reader,
                      "heaptrack file version %" PRIu64 " is not known; versions up to %d are",
                      self->version.file, NEWEST_VERSION);
}

/* The trailer shows only that the interpreter finished. A program that exits cleanly writes "R"
 * last; one that does not loses the events that are still in its buffer. */
static void check_ending(heaptrack_reader *self)
{
    hpa_reader *reader = self->reader;
    bool exits_with_rss = self->page_bytes && self->version.release >= RELEASE_1_1;
    if (hpa_stream_ends_early(reader->stream) || (!self->is_raw && !self->has_trailer)
        || (self->is_raw && !self->page_bytes))
        hpa_report_cut(reader, self->replay->event, "event");
    else if (exits_with_rss && self->last_record != 'R')
        hpa_reader_omit(reader, HPA_CUT_OFF,
                        "the recording is cut off: the program crashed, was killed, or called "
                        "_exit or exec, so its last events are missing");
}

/*
 * Estimates the private memory outside the heap. The RSS also has the pages of the program's code,
 * which the file does not tell. The first reading, taken as the program starts, stands for those,
 * within what so many libraries can be expected to take.
 */
static void estimate_unseen_memory(const heaptrack_reader *self)
{
    enum { MIB = 1 << 20, PROGRAM_BYTES = 4 * MIB, BLOCK_OVERHEAD_BYTES = 24 };
    enum { LEAST_LIBRARY_BYTES = MIB, MOST_LIBRARY_BYTES = 3 * MIB };
    hpa_profile *profile = self->reader->profile;
    double libraries = (double)(self->libraries + profile->mappings.count), first = 0;
    HPA_EACH (snapshot, profile->snapshots)
        if (snapshot->has_rss && first == 0)
            first = (double)snapshot->rss - (double)snapshot->heap;
    double code = fmin(fmax(first, PROGRAM_BYTES + libraries * LEAST_LIBRARY_BYTES),
                       PROGRAM_BYTES + libraries * MOST_LIBRARY_BYTES),
           unseen = (double)profile->facts[HPA_FACT_PEAK_RSS] - code
                    - (double)profile->totals[HPA_PEAK_BYTES]
                    - (double)profile->totals[HPA_PEAK_BLOCKS] * BLOCK_OVERHEAD_BYTES;
    if (unseen >= HPA_LEAST_UNSEEN_BYTES && unseen < 0x1p63)
        profile->coverage.unseen_bytes = (uint64_t)unseen;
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
    hpa_parse_ahead *ahead = NULL;
    for (hpa_text line; hpa_stream_line(reader->stream, &line);) {
        line = hpa_trim(line);
        if (hpa_starts(line, "#"))
            self.has_trailer = self.has_trailer || hpa_starts(line, "# strings:");
        else if (line.length)
            read_record(&self, line);
        if (!ahead && self.last_record == '+')
            ahead = hpa_reader_parse_ahead(reader, self.is_raw ? hpa_parse_raw_events
                                                               : hpa_parse_plain_events);
        if (ahead && !self.is_raw)
            hpa_replay_plain_events(ahead, self.replay, &self.last_record);
        for (const hpa_raw_run *run; ahead && self.is_raw && (run = hpa_stretch_here(ahead));)
            feed_raw_run(&self, run);
    }
    check_ending(&self);
    hpa_pool_free(self.tables);

    /* No clock follows the last events; heaptrack puts them a millisecond later. */
    hpa_replay_tick(self.replay, hpa_add(reader->pool, self.replay->clock, 1));
    if (self.is_raw)
        hpa_trace_finish(self.raw_events);
    else
        hpa_replay_finish_trace(self.replay);
    profile->properties[HPA_PROPERTY_COMMAND] =
        hpa_profile_string(profile, hpa_buffer_text(&self.command));
    if (self.peak_pages && self.page_bytes)
        hpa_set_fact(profile, HPA_FACT_PEAK_RSS,
                     hpa_multiply(reader->pool, self.peak_pages, self.page_bytes));
    estimate_unseen_memory(&self);
}

const hpa_readable hpa_heaptrack_readable = {
    .name = "heaptrack",
    .title = "heaptrack",
    .detect = detect,
    .read = read_heaptrack,
    .shows = HPA_SHOWS_HEAP | HPA_BIT(HPA_SHOWS_UNWINDING) | HPA_BIT(HPA_SHOWS_WHOLE_RUN),
    .sources = {{"heaptrack", HPA_TRACE_METRICS}},
    .traits = {.run_with = "heaptrack", .loads_libstdcxx = true}};
