#include "readers/memray/events.h"

#include "readers/memray/mappings.h"

enum { CACHED_ADDRESSES = 15, ADDRESS_RING = 16, FRAME_CACHE_BITS = 13 };

/* The first byte of a record, from version 12. The last four each begin a range of tokens. */
enum { TRAILER = 1, RSS = 2, POP = 0x10, OBJECT = 0x20, PUSH = 0x40, CALL = 0x80 };

typedef struct {
    uint32_t instruction; /* its code object and offset; 0 in a vacant entry */
    hpa_frame_id frame;
} cached_frame;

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
    cached_frame *frames;
    hpa_plain_call *waiting; /* calls are replayed in batches */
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
    self->waiting[self->waiting_count++] = call;
    if (self->waiting_count == HPA_MOST_PLAIN_CALLS)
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

/* ---- The same, faster ---- */

/* No common record is longer, with the 8 bytes that are loaded at once and the next token. */
enum { MARGIN_BYTES = 48 };

/* A varint of up to 8 bytes, without a branch on its length. Sets `is_odd` for a longer one. */
static inline uint64_t take_number(const uint8_t **at, bool *is_odd)
{
    uint64_t word;
    memcpy(&word, *at, sizeof word);
    if (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)
        word = __builtin_bswap64(word);
    /* The last byte is the first without its top bit. */
    uint64_t ends = ~word & UINT64_C(0x8080808080808080);
    *is_odd |= !ends;
    *at += __builtin_ctzll(ends | UINT64_C(1) << 63) / 8 + 1;
    word &= ends ^ (ends - 1);
    /* The groups of 7 bits are joined into groups of 14, then 28, then 56. */
    word = (word & UINT64_C(0x007f007f007f007f)) | (word & UINT64_C(0x7f007f007f007f00)) >> 1;
    word = (word & UINT64_C(0x00003fff00003fff)) | (word & UINT64_C(0x3fff00003fff0000)) >> 2;
    return (word & UINT64_C(0x000000000fffffff)) | (word & UINT64_C(0x0fffffff00000000)) >> 4;
}

/* The same for a number that mostly takes one or two bytes. */
static inline uint64_t take_small_number(const uint8_t **at, bool *is_odd)
{
    uint64_t first = (*at)[0], second = (*at)[1], more = first >> 7;
    if (__builtin_expect((first & second & 0x80) != 0, 0))
        return take_number(at, is_odd);
    *at += 1 + more;
    return (first & 0x7f) | (second << 7 & (0 - more));
}

/* The cache has pairs of entries. A new frame takes the first, whose frame moves to the second. */
static inline hpa_frame_id frame_at(event_reader *self, uint64_t code, uint64_t offset_step)
{
    enum { OFFSET_BITS = 14, CODE_BITS = 17 };
    uint32_t key = (uint32_t)(code << OFFSET_BITS | offset_step) + 1;
    bool fits = !(code >> CODE_BITS | offset_step >> OFFSET_BITS);
    cached_frame *pair =
        &self->frames[(key * UINT64_C(0x9E3779B97F4A7C15) >> (64 - FRAME_CACHE_BITS))
                      & ~UINT64_C(1)];
    const cached_frame *entry = &pair[pair->instruction != key];
    if (fits && entry->instruction == key)
        return entry->frame;
    hpa_frame_id frame =
        hpa_memray_frame_at(self->capture, code, (int64_t)hpa_after_step(0, offset_step));
    if (fits) {
        pair[1] = pair[0];
        pair[0] = (cached_frame){key, frame};
    }
    return frame;
}

/* Each of the next two returns the end of its records, which is their start if there are none. */

static inline const uint8_t *read_pushes(event_reader *self, const uint8_t *at, const uint8_t *end)
{
    hpa_memray_thread *thread = self->capture->thread;
    size_t depth = thread->stack.count,
           room = HPA_MIN(thread->stack.capacity,
                          hpa_limit_value(self->input->stream->limits, HPA_LIMIT_DEPTH));
    hpa_digest digest = digest_of_stack(thread);
    while (at < end && *at >= PUSH && *at < CALL && depth < room) {
        const uint8_t *next = at + 1;
        bool is_odd = false;
        uint64_t code = take_small_number(&next, &is_odd),
                 offset_step = take_small_number(&next, &is_odd);
        if (is_odd || !*next)
            break;
        hpa_frame_id frame = frame_at(self, code, offset_step);
        digest = extended(digest, frame);
        thread->stack.items[depth++] = (hpa_memray_level){digest, frame};
        at = next;
    }
    if (self->record_by_stack.slots)
        __builtin_prefetch(&self->record_by_stack.slots[digest.low & self->record_by_stack.mask]);
    thread->stack.count = depth;
    thread->record = HPA_NONE;
    return at;
}

static inline const uint8_t *read_calls(event_reader *self, const uint8_t *at, const uint8_t *end)
{
    enum { OBJECT_FREE = 1, FREE = 5, MMAP = 14 };
    hpa_memray_thread *thread = self->capture->thread;
    hpa_plain_call *first = self->waiting + self->waiting_count, *call = first;
    uint64_t last_address = self->last_address;
    unsigned newest = self->newest;
    bool is_native = self->capture->header.is_native;
    while (at < end && *at >= CALL && call < self->waiting + HPA_MOST_PLAIN_CALLS) {
        /* Whether an address follows is as good as random. So one is read in any case, and a mask
         * of all ones or all zeros says whether it counts. */
        unsigned slot = *at >> 3 & 15, allocator = *at & 7;
        uint64_t is_new = 0 - (uint64_t)(slot == CACHED_ADDRESSES);
        const uint8_t *next = at + 1, *after_address = next;
        bool is_odd = false;
        uint64_t address =
            hpa_after_step(last_address, take_number(&after_address, &is_odd) & is_new);
        next += (uint64_t)(after_address - next) & is_new;
        if (!allocator) {
            allocator = *next++;
            is_odd |= allocator - 1 >= MMAP - 1;
        }
        bool frees = allocator == OBJECT_FREE || allocator == FREE;
        if (!frees && is_native)
            take_number(&next, &is_odd);
        call->bytes = frees ? 0 : take_small_number(&next, &is_odd);
        if (is_odd || !*next)
            break;
        /* The ring has one entry to spare, which is the one that the token of a new address names.
         */
        self->addresses[(newest + CACHED_ADDRESSES) % ADDRESS_RING] = address * 8;
        call->address = self->addresses[(newest + slot) % ADDRESS_RING];
        call->thread = thread->id;
        call->stack = frees ? HPA_NONE : 0;
        newest += (unsigned)is_new;
        last_address = address;
        call++;
        at = next;
    }
    /* The stack's slot has arrived from memory by now. */
    for (hpa_plain_call *each = first; each < call; each++) {
        if (thread->record == HPA_NONE && each->stack != HPA_NONE)
            thread->record = record_of_stack(self);
        each->stack |= thread->record;
    }
    self->last_address = last_address;
    self->newest = newest % ADDRESS_RING;
    self->events += (size_t)(call - first);
    self->waiting_count += (size_t)(call - first);
    if (self->waiting_count == HPA_MOST_PLAIN_CALLS)
        replay_waiting(self);
    return at;
}

/* Nearly all records are pushes, pops, mallocs and frees, and lie well within the stream's window.
 * This reads such records straight from there. It leaves any other to read_record, and also one
 * that is followed by a zero, and so may have been cut off. */
static void read_common_records(event_reader *self)
{
    hpa_stream *stream = self->input->stream;
    if (stream->unread.length <= MARGIN_BYTES)
        return;
    const uint8_t *start = (const uint8_t *)stream->unread.data, *at = start,
                  *end = start + stream->unread.length - MARGIN_BYTES;
    for (const uint8_t *before = NULL; at < end && at != before;) {
        before = at;
        if (*at >= CALL)
            at = read_calls(self, at, end);
        else if (*at >= PUSH)
            at = read_pushes(self, at, end);
        else if (*at >= POP && *at < OBJECT)
            pop_frames(self, *at++ - POP + 1U);
        hpa_stream_skip(stream, (size_t)(at - before)); /* so that an error has its position */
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
    enum {
        OLD_CALL = 1,
        NATIVE_CALL = 2,
        FRAME = 3,
        OLD_PUSH = 4,
        OLD_POP = 9,
        OLD_RSS = 11,
        OLD_TRAILER = 0x10
    };
    hpa_memray_input *input = self->input;
    unsigned type = token & 15;
    if (type == OLD_CALL || type == NATIVE_CALL) {
        hpa_memray_call call = hpa_memray_call_of(self->capture, token >> 4);
        uint64_t address = hpa_memray_delta(input, &self->last_address),
                 bytes = type == OLD_CALL && call == HPA_MEMRAY_FREE ? 0 : hpa_memray_varint(input);
        if (type == NATIVE_CALL)
            hpa_memray_varint(input);
        replay_call(self, call, address, bytes);
    } else if (type == OLD_PUSH) {
        uint64_t id = hpa_memray_delta(input, &self->last_frame);
        if (hpa_memray_is_whole(input))
            push_frame(self, hpa_numbered_memray_frame(self->capture, id));
    } else if (type == OLD_POP) {
        pop_frames(self, (token >> 4) + 1);
    } else if (type == FRAME) {
        read_old_frame(self);
    } else if (type == OLD_RSS) {
        read_rss(self);
    } else if (token == OLD_TRAILER) {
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
    self.frames = HPA_NEW(capture->pool, cached_frame, 1 << FRAME_CACHE_BITS);
    self.waiting = HPA_NEW(capture->pool, hpa_plain_call, HPA_MOST_PLAIN_CALLS);
    hpa_replay_tick(self.replay, 0);
    bool is_old = capture->header.version < HPA_MEMRAY_CODE_OBJECTS;
    for (unsigned token;
         !self.has_trailer && !input->is_short && (token = (unsigned)hpa_memray_fixed(input, 1));) {
        if (is_old)
            read_old_record(&self, token);
        else
            read_record(&self, token);
        if (!is_old && !self.has_trailer && !input->is_short)
            read_common_records(&self);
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
