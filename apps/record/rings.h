/*
 * The collector's side of the shared memory (see recorder/protocol.h). It hands out the events of
 * all rings in the order in which they happened. Nothing that it reads is trusted.
 */
#pragma once

#include "base/text.h"
#include "recorder/protocol.h"

typedef struct rings rings;

/* The calling thread must also be the one that frees the pool. The programs take its death for
 * ours. */
rings *rings_new(hpa_pool *pool, uint64_t sample_period);

/* The descriptor of the shared file. */
int rings_file(const rings *self);

/* In place of an event's type: the ring's process has ended, and all its events have been read. */
#define EVENT_GONE EVENT_TYPES

typedef struct {
    uint32_t ring;
    uint32_t type; /* an event_type, or EVENT_GONE */
    uint64_t words[3];
    hpa_text payload; /* valid until the next event */
} ring_event;

/* A round covers the events that have been published when it begins. `now` is in milliseconds.
 * With `is_last`, no writer is left. */
void begin_round(rings *self, uint64_t now, bool is_last);
bool next_event(rings *self, ring_event *event);

/* The allocations and frees that follow the latest event in its ring, up to `room` of them. They
 * are nearly all events, and taking them in batches lets the caller prefetch their blocks. */
size_t next_heap_events(rings *self, ring_event *events, size_t room);

/* Returns after the time, or when a writer or wake_reader asks for a round. */
void wait_for_events(rings *self, uint64_t milliseconds);

/* These two may be called from any thread. After close_rings, the programs run on unrecorded. */
void wake_reader(rings *self);
void close_rings(rings *self);

bool is_foreign_ring(const rings *self, uint32_t ring);

/* Its process has begun to exit, so the ring is watched closely, and is gone with its last event.
 */
void expect_end(rings *self, uint32_t ring);

/* Asks the ring's image to wait for a survey when it exits. */
void want_last_survey(rings *self, uint32_t ring);

/* Whether the image is waiting for that survey. If so, end_last_survey must let it go on. */
bool begin_last_survey(rings *self, uint32_t ring);
void end_last_survey(rings *self, uint32_t ring);

/* Gives the ring of an image that has ended to the next one. */
void release_ring(rings *self, uint32_t ring);

typedef struct {
    bool is_damaged;      /* some events were overwritten, or never finished */
    uint32_t lost_images; /* they got no ring */
} ring_losses;

ring_losses losses_of(const rings *self);
