#include "readers/memray/events.h"

#include "readers/memray/mappings.h"

enum { CACHED_ADDRESSES = 15, ADDRESS_RING = 16, MOST_WAITING = 32 };

typedef struct {
    hpa_memray_capture *capture;
    hpa_memray_input *input;
    hpa_replay *replay;
    hpa_trace *trace;
    hpa_memray_mappings mappings;
    hpa_digest_map record_by_stack;
    uint64_t last_address, last_frame, last_line;
    uint64_t addresses[ADDRESS_RING]; /* the latest new ones, from `newest` on */
    unsigned newest;
    const hpa_live_blocks *blocks;
    hpa_plain_call waiting[MOST_WAITING]; /* their blocks are being fetched from memory */
    size_t waiting_count;
    uint64_t events;
    bool has_trailer;
} event_reader;

/* ---- What the records do ---- */

/* Stacks change far more often than new ones allocate. So a push only extends a digest of the
 * stack, and an allocation looks its record up by that. */
static inline hpa_digest extended(hpa_digest digest, uint64_t value)
{
    uint64_t low = (digest.low + value + 1) * UINT64_C(0x9E3779B97F4A7C15),
             high = (digest.high + value + 1) * UINT64_C(0xC2B2AE3D27D4EB4F);
    return (hpa_digest){low ^ low >> 32, high ^ high >> 29};
}

static inline hpa_digest digest_of_stack(const hpa_memray_thread *thread)
{
    return thread->stack.count ? HPA_LAST(thread->stack).digest
                               : (hpa_digest){thread->id << 32, ~thread->id};
}

static inline void push_frame(event_reader *self, hpa_frame_id frame)
{
    hpa_memray_thread *thread = self->capture->thread;
    hpa_memray_level level = {extended(digest_of_stack(thread), frame), frame};
    hpa_check_limit(self->capture->pool, self->input->stream->limits, HPA_LIMIT_DEPTH,
                    thread->stack.count + 1);
    HPA_PUSH(self->capture->pool, thread->stack, level);
    thread->record = HPA_NONE;
}

static void pop_frames(event_reader *self, unsigned count)
{
    hpa_memray_thread *thread = self->capture->thread;
    if (count > thread->stack.count)
        hpa_malformed(self->input->reader, "a thread leaves more frames than it has entered");
    thread->stack.count -= count;
    thread->record = HPA_NONE;
}

static hpa_stack_id record_of_stack(event_reader *self)
{
    hpa_memray_capture *capture = self->capture;
    const hpa_memray_thread *thread = capture->thread;
    hpa_stack_id record = hpa_digest_map_get(&self->record_by_stack, digest_of_stack(thread));
    if (record != HPA_NONE)
        return record;
    capture->stack.count = 0;
    for (size_t level = thread->stack.count; level-- > 0;)
        HPA_PUSH(capture->pool, capture->stack, thread->stack.items[level].frame);
    record = hpa_memray_record(capture);
    hpa_digest_map_add(capture->pool, &self->record_by_stack, digest_of_stack(thread), record);
    return record;
}

static void replay_waiting(event_reader *self)
{
    hpa_trace_feed_calls(self->trace, self->waiting, self->waiting_count);
    self->waiting_count = 0;
}

static void change_mappings(event_reader *self, hpa_plain_call call)
{
    replay_waiting(self);
    hpa_event event = hpa_event_of_call(call);
    if (call.stack == HPA_NONE)
        hpa_memray_unmap(&self->mappings, &event);
    else
        hpa_memray_map(&self->mappings, &event);
    self->capture->most_arena_bytes =
        HPA_MAX(self->capture->most_arena_bytes, self->mappings.arena_bytes);
}

static inline void replay_call(event_reader *self, hpa_memray_call kind, uint64_t address,
                               uint64_t bytes)
{
    hpa_memray_capture *capture = self->capture;
    if (!hpa_memray_is_whole(self->input))
        return;
    hpa_plain_call call = {address, bytes, capture->thread->id, HPA_NONE};
    if (kind == HPA_MEMRAY_MALLOC || kind == HPA_MEMRAY_MMAP) {
        if (capture->thread->record == HPA_NONE)
            capture->thread->record = record_of_stack(self);
        call.stack = capture->thread->record;
    }
    self->events++;
    if (kind == HPA_MEMRAY_MMAP || kind == HPA_MEMRAY_MUNMAP) {
        change_mappings(self, call);
        return;
    }
    hpa_prefetch_block(self->blocks, address);
    self->waiting[self->waiting_count++] = call;
    if (self->waiting_count == MOST_WAITING)
        replay_waiting(self);
}

/* memray reads the RSS every 10 ms. Events have no times, so these readings are the clock. */
static void read_rss(event_reader *self)
{
    hpa_profile *profile = self->input->reader->profile;
    uint64_t rss = hpa_memray_varint(self->input), time = hpa_memray_varint(self->input);
    if (!hpa_memray_is_whole(self->input))
        return;
    replay_waiting(self);
    /* This is the wall clock, which may be set back, even to before the start. */
    hpa_replay_tick(self->replay,
                    time > INT64_MAX ? self->replay->clock : HPA_MAX(time, self->replay->clock));
    hpa_replay_rss(self->replay, rss);
    hpa_set_fact(profile, HPA_FACT_PEAK_RSS, HPA_MAX(rss, profile->facts[HPA_FACT_PEAK_RSS]));
}

/* ---- Versions 12 and 13 ---- */

/* The token names one of the latest addresses, or says that a new one follows. */
static inline uint64_t read_address(event_reader *self, unsigned slot)
{
    if (slot < CACHED_ADDRESSES)
        return self->addresses[(self->newest + slot) % ADDRESS_RING];
    self->newest = (self->newest + ADDRESS_RING - 1) % ADDRESS_RING;
    return self->addresses[self->newest] = hpa_memray_delta(self->input, &self->last_address) * 8;
}

/* The token is 1ppppaaa, with the address's slot and the allocator, or 0 if that follows. */
static inline void read_call(event_reader *self, unsigned token)
{
    hpa_memray_input *input = self->input;
    uint64_t address = read_address(self, token >> 3 & 15), bytes = 0;
    uint64_t allocator = token & 7 ? token & 7 : hpa_memray_fixed(input, 1);
    if (!allocator && !hpa_memray_is_whole(input))
        return;
    hpa_memray_call call = hpa_memray_call_of(self->capture, allocator);
    if (call != HPA_MEMRAY_FREE) {
        if (self->capture->header.is_native)
            hpa_memray_varint(input);
        bytes = hpa_memray_varint(input);
    }
    replay_call(self, call, address, bytes);
}

static inline void read_record(event_reader *self, unsigned token)
{
    enum { TRAILER = 1, RSS = 2, POP = 0x10, OBJECT = 0x20, PUSH = 0x40, CALL = 0x80 };
    hpa_memray_input *input = self->input;
    if (token >= CALL) {
        read_call(self, token);
    } else if (token >= PUSH) {
        uint64_t code = hpa_memray_varint(input), offset = hpa_memray_delta(input, &(uint64_t){0});
        if (hpa_memray_is_whole(input))
            push_frame(self, hpa_memray_frame_at(self->capture, code, (int64_t)offset));
    } else if (token >= OBJECT) {
        /* The lifetimes of Python's objects say nothing of bytes, but share the addresses. */
        read_address(self, token >> 1 & 15);
        if (self->capture->header.is_native && (token & 1))
            hpa_memray_varint(input);
    } else if (token >= POP) {
        pop_frames(self, token - POP + 1);
    } else if (token == RSS) {
        read_rss(self);
    } else if (token == TRAILER) {
        self->has_trailer = true;
    } else {
        hpa_read_memray_shared_record(self->capture, token);
    }
}

/* ---- Version 11 ---- */

static void read_old_frame(event_reader *self)
{
    hpa_memray_input *input = self->input;
    uint64_t id = hpa_memray_delta(input, &self->last_frame);
    const char *function = hpa_memray_string(input), *file = hpa_memray_string(input);
    int32_t line = (int32_t)hpa_memray_delta(input, &self->last_line);
    if (hpa_memray_is_whole(input))
        hpa_number_memray_frame(self->capture, id,
                                hpa_memray_frame(self->capture, function, file, line));
}

/* The token has the record's type in its low half, and a count or an allocator in its high half. */
static void read_old_record(event_reader *self, unsigned token)
{
    enum { CALL = 1, NATIVE_CALL = 2, FRAME = 3, PUSH = 4, POP = 9, RSS = 11, TRAILER = 0x10 };
    hpa_memray_input *input = self->input;
    unsigned type = token & 15;
    if (type == CALL || type == NATIVE_CALL) {
        hpa_memray_call call = hpa_memray_call_of(self->capture, token >> 4);
        uint64_t address = hpa_memray_delta(input, &self->last_address),
                 bytes = type == CALL && call == HPA_MEMRAY_FREE ? 0 : hpa_memray_varint(input);
        if (type == NATIVE_CALL)
            hpa_memray_varint(input);
        replay_call(self, call, address, bytes);
    } else if (type == PUSH) {
        uint64_t id = hpa_memray_delta(input, &self->last_frame);
        if (hpa_memray_is_whole(input))
            push_frame(self, hpa_numbered_memray_frame(self->capture, id));
    } else if (type == POP) {
        pop_frames(self, (token >> 4) + 1);
    } else if (type == FRAME) {
        read_old_frame(self);
    } else if (type == RSS) {
        read_rss(self);
    } else if (token == TRAILER) {
        self->has_trailer = true;
    } else {
        hpa_read_memray_shared_record(self->capture, token);
    }
}

/* ---- The whole body ---- */

/* Where the records stop without a trailer, only zeros may follow. */
static void require_padding(const event_reader *self)
{
    hpa_stream *stream = self->input->stream;
    while (hpa_stream_peek(stream, 1).length && !stream->unread.data[0])
        hpa_stream_skip(stream, 1);
    if (stream->unread.length)
        hpa_malformed(self->input->reader, "there is a hole between records; the file is damaged");
}

void hpa_read_memray_events(hpa_memray_capture *capture)
{
    hpa_memray_input *input = &capture->input;
    hpa_reader *reader = input->reader;
    event_reader self = {.capture = capture, .input = input, .replay = hpa_reader_replay(reader)};
    self.trace = hpa_trace_new(self.replay);
    self.mappings =
        (hpa_memray_mappings){.pool = capture->pool, .trace = self.trace, .replay = self.replay};
    self.blocks = hpa_trace_blocks(self.trace, 0);
    hpa_replay_tick(self.replay, 0);
    bool is_old = capture->header.version < HPA_MEMRAY_CODE_OBJECTS;
    for (unsigned token;
         !self.has_trailer && !input->is_short && (token = (unsigned)hpa_memray_fixed(input, 1));) {
        if (is_old)
            read_old_record(&self, token);
        else
            read_record(&self, token);
    }
    replay_waiting(&self);
    if (!self.has_trailer) {
        require_padding(&self);
        if (!self.events)
            hpa_malformed(reader, "the file is cut off before its first allocation");
        hpa_reader_omit(reader, HPA_CUT_OFF,
                        "the capture is cut off here, as when the program is killed or calls "
                        "os._exit; using the %" PRIu64 " events before",
                        self.events);
    }
    hpa_replay_tick(self.replay,
                    HPA_MAX(self.replay->clock, hpa_memray_duration(&capture->header)));
    hpa_trace_finish(self.trace);
}
