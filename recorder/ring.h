/* The recorder's side of the shared memory: getting a ring, and appending events to it. */
#pragma once

#include "basics.h"
#include "protocol.h"

/* The kernel zeroes this in a forked child, even one that bypasses the C library. */
typedef struct {
    event_ring *_Atomic ring;
    _Atomic uint32_t turn; /* of this image's last event */
    uint32_t number;
    _Atomic uint32_t threads; /* how many have allocated, apart from the main one */
    atomic_bool has_asked;    /* for a ring */
} image_state;

SHARED image_state *this_image;
SHARED recording_header *recording;

/* The executable's path. */
SHARED char executable_path[];

/* Maps the file and announces the image. If that fails, nothing is ever recorded. */
void join_recording(const char *path, obstacle known_obstacle);

/* For the parent before a fork, and for the child after it. */
void announce_fork(void);
void start_forked_image(void);

bool is_collector_alive(void);

/* Lets the collector see the resident set before the exit takes it apart. */
void await_last_survey(void);

SLOW_PATH event_ring *ask_for_ring(void);

/* NULL if this image is not being recorded. */
ALWAYS_INLINE event_ring *own_ring(void)
{
    event_ring *ring = atomic_load_explicit(&this_image->ring, memory_order_acquire);
    return LIKELY(ring) ? ring : ask_for_ring();
}

SLOW_PATH bool make_room(event_ring *ring, uint64_t end);

/* Writers wake the collector each time that they have filled this many slots. */
enum { SLOTS_PER_WAKING = RING_SLOTS / 4 };

/* Waits until the slots are free. Returns false if they never will be. */
ALWAYS_INLINE bool reserve_slots(event_ring *ring, uint64_t count, uint64_t *position)
{
    *position = atomic_fetch_add_explicit(&ring->head, count, memory_order_relaxed);
    uint64_t end = *position + count;
    return LIKELY(end % SLOTS_PER_WAKING >= count
                  && end - atomic_load_explicit(&ring->tail, memory_order_acquire) <= RING_SLOTS)
           || make_room(ring, end);
}

ALWAYS_INLINE void publish(event_ring *ring, uint64_t position, event_type type, uint64_t length,
                           uint64_t first, uint64_t second, uint64_t third)
{
    uint32_t turn = LOAD(recording->turn);
    if (UNLIKELY(turn != LOAD(this_image->turn))) {
        turn = atomic_fetch_add(&recording->turn, 1) + 1;
        STORE(this_image->turn, turn);
    }
    event_slot *slot = &ring->slots[position % RING_SLOTS];
    /* The collector has read the next slots a lap ago, so its processor has them now. */
    __builtin_prefetch(&ring->slots[(position + 16) % RING_SLOTS], 1);
    slot->words[0] = first;
    slot->words[1] = second;
    slot->words[2] = third;
    atomic_store_explicit(&slot->stamp, make_stamp(type, position, length, turn),
                          memory_order_release);
}

ALWAYS_INLINE void send_event(event_type type, uint64_t first, uint64_t second, uint64_t third)
{
    event_ring *ring = own_ring();
    uint64_t position;
    if (ring && reserve_slots(ring, 1, &position))
        publish(ring, position, type, 0, first, second, third);
}

/* An event with a payload, which is written straight into the ring. */
typedef struct {
    event_ring *ring; /* NULL if it cannot be sent; the calls below then do nothing */
    uint64_t position;
    size_t length, written;
} long_event;

/* What is added beyond `length`, or beyond LONGEST_PAYLOAD, is dropped. */
long_event begin_event(size_t length);
void add_payload(long_event *event, const void *bytes, size_t length);
void end_event(const long_event *event, event_type type, uint64_t first, uint64_t second,
               uint64_t third);
