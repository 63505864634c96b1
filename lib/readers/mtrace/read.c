/*
 * glibc's trace: a line for each event, with one caller. Every number is hexadecimal.
 *
 *     @ ./spool:(grow+1c)[0x146b] + 0x55c31be56ea0 0x2000
 *
 * "+" allocates and "-" frees; "<" and ">" are the two halves of a realloc, and "!" a failed one.
 */
#include "base/platform.h"
#include "model/mapping.h"
#include "model/trace.h"
#include "readers/reader.h"

typedef struct {
    hpa_reader *reader;
    hpa_replay *replay;
    hpa_frame_cache callers;
    hpa_trace *trace;
    uint64_t events;
    hpa_buffer recent; /* the latest lines */
} mtrace_reader;

typedef struct {
    hpa_text caller; /* empty if unknown */
    char sign;
    uint64_t address, size;
} trace_event;

static bool take_number(hpa_text *line, uint64_t *number)
{
    *number = 0;
    if (hpa_take(line, " (nil)"))
        return true;
    return (hpa_take_any_case(line, " 0x") || hpa_take(line, " ")) && hpa_take_hex(line, number);
}

static bool parse_event(hpa_text line, trace_event *event)
{
    *event = (trace_event){.caller = hpa_text_of(NULL)};
    if (hpa_take(&line, "@ ")) {
        const char *bracket = hpa_find_last(line, ']');
        if (!bracket)
            return false;
        event->caller = hpa_between(line.data, bracket + 1);
        line = hpa_trim(hpa_after(line, event->caller.length));
    }
    if (!line.length || !line.data[0] || !strchr("+-<>!", line.data[0]))
        return false;
    event->sign = line.data[0];
    line = hpa_after(line, 1);
    bool has_size = event->sign != '-' && event->sign != '<';
    return take_number(&line, &event->address) && (!has_size || take_number(&line, &event->size))
           && !line.length;
}

static bool detect(hpa_text head)
{
    trace_event event;
    return hpa_equals(hpa_opening_line(head, "= "), "= Start")
           || parse_event(hpa_opening_line(head, "@ "), &event);
}

/* "PATH:(SYMBOL+OFFSET)[ADDRESS]", where all but the address may be absent. Since glibc 2.34 the
 * address counts from the start of the module; before, it was absolute. */
static hpa_frame parse_caller(hpa_profile *profile, hpa_text text)
{
    const char *bracket = hpa_find_last(text, '[');
    hpa_text digits = hpa_between(bracket ? bracket : hpa_end(text), hpa_end(text));
    hpa_text path = hpa_between(text.data, digits.data), symbol = hpa_text_of(NULL);
    uint64_t address;
    if (!hpa_take_any_case(&digits, "[0x") || !hpa_take_hex(&digits, &address))
        address = 0;
    const char *open = hpa_ends(path, ")") ? hpa_find_last(path, '(') : NULL;
    if (open) {
        symbol = hpa_between(open + 1, hpa_end(path) - 1);
        while (symbol.length && !strchr("+-", symbol.data[--symbol.length]))
            continue;
        path = hpa_between(path.data, open);
    }
    path.length -= hpa_ends(path, ":");
    hpa_mapping mapping = {.path = hpa_profile_string(profile, path),
                           .has_bias = address <= UINT32_MAX,
                           .has_return_addresses = true};
    hpa_frame frame =
        hpa_mapped_frame(profile, mapping.path ? hpa_intern_mapping(profile, mapping) : 0, address);
    frame.function = hpa_profile_string(profile, symbol);
    return frame;
}

static hpa_event event_of(const mtrace_reader *self, hpa_event_kind kind, const trace_event *line)
{
    return (hpa_event){.kind = kind,
                       .bytes = line->size,
                       .address = line->address,
                       .time = (double)self->events,
                       .has_address = true,
                       .has_time = true,
                       .is_reallocation = line->sign == (kind == HPA_FREED ? '<' : '>')};
}

/* Returns false for a block that is not live, such as one from before the call of mtrace(). */
static bool release(mtrace_reader *self, const trace_event *event)
{
    hpa_event freed = event_of(self, HPA_FREED, event);
    return hpa_trace_feed(self->trace, &freed) == HPA_EVENT_COUNTED;
}

static void allocate(mtrace_reader *self, const trace_event *event)
{
    hpa_reader *reader = self->reader;
    if (release(self, event))
        hpa_reader_warn(reader, "repeated-address",
                        "a block is allocated where one is live, which is taken as freed; "
                        "threads that call realloc can write their events out of order, and a "
                        "program that forks mixes its processes in one trace");
    hpa_frame_id caller =
        event->caller.length ? hpa_cached_frame(reader, &self->callers, event->caller) : HPA_NONE;
    hpa_event allocated = event_of(self, HPA_ALLOCATED, event);
    allocated.stack = hpa_intern_record(
        reader->profile, (hpa_record){.frames = &caller, .depth = caller != HPA_NONE});
    hpa_trace_feed(self->trace, &allocated);
}

static void read_event(mtrace_reader *self, const trace_event *event)
{
    self->events++;
    if (event->address && (event->sign == '+' || event->sign == '>'))
        allocate(self, event);
    else if (event->sign == '-' || event->sign == '<')
        release(self, event);
    hpa_replay_tick(self->replay, self->events);
}

static void remember_line(mtrace_reader *self, hpa_text line)
{
    enum { KEPT_BYTES = 64 << 10 };
    hpa_buffer *recent = &self->recent;
    if (recent->count > 2 * (size_t)KEPT_BYTES) {
        memcpy(recent->items, recent->items + recent->count - KEPT_BYTES, KEPT_BYTES);
        recent->count = KEPT_BYTES;
    }
    hpa_append(self->reader->pool, recent, line);
    HPA_PUSH(self->reader->pool, *recent, '\n');
}

/* After a fork, both processes write what the parent had buffered. That starts in the middle of a
 * line, so its second copy starts with the end of an earlier line. */
static void read_fragment(mtrace_reader *self, hpa_text line)
{
    hpa_reader *reader = self->reader;
    char *ending = hpa_format(reader->pool, "%.*s\n", (int)line.length, line.data);
    if (memchr(line.data, '\0', line.length) || !hpa_find(hpa_buffer_text(&self->recent), ending))
        hpa_malformed(reader, "expected '@ CALLER + BLOCK SIZE' or the like, found '%.*s'",
                      HPA_QUOTE(line));
    hpa_reader_omit(reader, HPA_MIXED_PROCESSES,
                    "the program forked, and both processes wrote this trace; their events are "
                    "mixed, and those from just before the fork count twice");
}

static void read_mtrace(hpa_reader *reader)
{
    hpa_set_property(reader->profile, HPA_PROPERTY_TIME_UNIT, "events");
    mtrace_reader self = {
        .reader = reader, .replay = hpa_reader_replay(reader), .callers.parse = parse_caller};
    self.trace = hpa_trace_new(self.replay);
    hpa_replay_tick(self.replay, 0);
    bool has_started = false;
    trace_event event = {0};
    for (hpa_text line; hpa_stream_line(reader->stream, &line);) {
        line = hpa_trim(line);
        if (hpa_starts(line, "= ")) {
            has_started = true;
        } else if (line.length && parse_event(line, &event)) {
            has_started = true;
            read_event(&self, &event);
            remember_line(&self, line);
        } else if (line.length && has_started) {
            read_fragment(&self, line);
        }
    }
    if (hpa_stream_ends_early(reader->stream) || event.sign == '<')
        hpa_report_cut(reader, self.events, "event");
    if (!has_started)
        hpa_malformed(reader, "expected mtrace's first line, '= Start'");
    hpa_trace_finish(self.trace);
}

const hpa_readable hpa_mtrace_readable = {
    .name = "mtrace",
    .title = "mtrace",
    .detect = detect,
    .read = read_mtrace,
    .shows = HPA_SHOWS_HEAP,
    .sources = {{"mtrace", HPA_TRACE_METRICS}},
    .traits = {.deeper_stacks_advice =
                   "mtrace keeps one caller, so record with heaptrack to see the rest"}};
