/*
 * Damaged rings. The input is a script of what programs might do to the shared memory: append
 * events that make sense or do not, leave gaps, and overwrite anything. The collector must end
 * with a profile that the analyses accept, or with an error.
 */
#include "exercise.h"
#include "record/collector.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { RINGS = 3 };

typedef struct {
    hpa_text rest;
    recording_header *header;
} script;

static uint8_t take_byte(script *self)
{
    uint8_t byte = self->rest.length ? (uint8_t)*self->rest.data : 0;
    self->rest = hpa_after(self->rest, self->rest.length > 0);
    return byte;
}

/* Mostly small, so that keys and addresses meet again. */
static uint64_t take_word(script *self)
{
    uint8_t form = take_byte(self);
    if (form < 0xc0)
        return form % 8;
    if (form < 0xe0)
        return form % 4 | (uint64_t)(form / 4 % 4) << 32;
    return (uint64_t)(int8_t)take_byte(self) << form % 32 * 2;
}

static void append_event(script *self, event_ring *ring, bool is_finished)
{
    event_type type = take_byte(self) % (EVENT_TYPES + 1);
    uint64_t length = take_byte(self) % 8 * sizeof(uint64_t);
    uint64_t position = atomic_fetch_add(&ring->head, slots_for(length));
    for (uint64_t i = 0; is_finished && i < slots_for(length); i++) {
        event_slot *slot = &ring->slots[(position + i) % RING_SLOTS];
        for (size_t word = 0; word < HPA_COUNT(slot->words); word++)
            slot->words[word] = take_word(self);
        slot->stamp =
            make_stamp(i ? EVENT_PAYLOAD : type, position + i, length, ++self->header->turn);
    }
}

static void take_step(hpa_pool *pool, script *self, collector *sink, uint64_t *now)
{
    enum { GAP = 8, STAMP, HEAD, OWNER, HEADER, ROUND, LATE_ROUND, PROFILE, STEPS };
    uint8_t choice = take_byte(self);
    uint32_t index = choice / STEPS % RINGS;
    event_ring *ring = (event_ring *)((char *)self->header + ring_offset(index));
    /* Ourselves, a process that cannot exist, and one that cannot be looked up. */
    const uint32_t owners[] = {(uint32_t)getpid(), INT32_MAX, FOREIGN_PID, 0};
    switch (choice % STEPS) {
    case STAMP:
        ring->slots[(ring->head - take_byte(self)) % RING_SLOTS].stamp ^= take_word(self);
        break;
    case HEAD:
        ring->head += take_word(self);
        break;
    case OWNER:
        self->header->owners[index] = owners[take_byte(self) % HPA_COUNT(owners)];
        break;
    case HEADER:
        self->header->turn += (uint32_t)take_word(self);
        self->header->rings_used = (uint32_t)take_word(self);
        break;
    case ROUND:
        collect(sink, ++*now, false);
        break;
    case LATE_ROUND:
        collect(sink, *now += *now < 20000 ? 5001 : 0, false);
        break;
    case PROFILE:
        hpa_pool_free(collected_profile(pool, sink, NULL)->pool);
        break;
    default:
        append_event(self, ring, choice % STEPS != GAP);
    }
}

static void unmap(void *header)
{
    munmap(header, ring_offset(RINGS));
}

static void follow_script(hpa_pool *pool, void *argument)
{
    script *self = argument;
    uint8_t flags = take_byte(self);
    collecting settings = {.reading.keeps_events = (flags & 3) == 1,
                           .sample_period = flags & 2 ? 4096 : 0,
                           .separates_processes = flags & 4};
    rings *source = rings_new(pool, settings.sample_period);
    self->header =
        mmap(NULL, ring_offset(RINGS), PROT_READ | PROT_WRITE, MAP_SHARED, rings_file(source), 0);
    if (self->header == MAP_FAILED)
        abort();
    hpa_own(pool, self->header, unmap);
    self->header->rings_used = RINGS;
    for (uint32_t index = 0; index < RINGS; index++)
        self->header->owners[index] = index ? FOREIGN_PID : (uint32_t)getpid();

    collector *sink = collector_new(pool, source, &settings);
    uint64_t now = 0;
    while (self->rest.length)
        take_step(pool, self, sink, &now);
    collect(sink, now, true);
    crash_text(pool, lineage_of(sink), true);
    HPA_EACH (process, *processes_of(sink))
        if (process->own_ledger)
            collected_profile(pool, sink, process);
    const hpa_profile *profile = collected_profile(pool, sink, NULL);
    if (profile->totals[HPA_TOTAL_BLOCKS])
        exercise(pool, profile, flags / 8 % exercise_count(), 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    hpa_error error;
    /* Sizes that add up to more than 64 bits are the one thing that may stop the collector. */
    if (!hpa_run(follow_script, &(script){.rest = {(const char *)data, size}}, &error)
        && !strstr(error.message, "overflows"))
        abort();
    return 0;
}
