/*
 * The memory that the recorder shares with the collector in `hpanalyze run`.
 *
 * It is one file: a header, and then a ring of events for each image. An image is a process from
 * its start, fork or exec to its exit or its next exec. All threads of an image append to its one
 * ring, so the order of the slots is the order of its events. A writer reserves slots by adding to
 * `head`, fills them, and publishes the event by storing its stamp last. So whatever was published
 * can still be read after a crash or SIGKILL.
 *
 * The program can overwrite all of this, so the collector trusts none of it.
 */
#pragma once

#include <pthread.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* The variable that holds the path of the file, such as /proc/812/fd/5. */
#define RECORDING_VARIABLE "HPANALYZE_RECORDING"

/* "hparec" and a version, which changes with anything in this file. */
#define PROTOCOL_MAGIC UINT64_C(0x6870617265630003)

enum {
    MOST_RINGS = 4096,
    RING_SLOTS = 1 << 15,
    MOST_FRAMES = 256,     /* a deeper stack keeps its innermost frames */
    NUMBERED_THREADS = 64, /* the later threads of an image are told apart by name only */
    THREAD_NAME_BYTES = 16,
    LONGEST_PAYLOAD = 8192,
    LARGEST_PAGE = 1 << 16
};

/* Each comment lists the event's three words, and then its payload. */
typedef enum {
    EVENT_NONE,
    EVENT_PAYLOAD, /* a further slot of the event before */

    /* The heap. A site is a stack in one thread. */
    EVENT_ALLOCATE, /* address, size, site */
    EVENT_FREE,     /* address */
    EVENT_RENAME, /* address, new address: sets a block aside while realloc runs, or puts it back */

    /* Anonymous mappings. */
    EVENT_MAP,   /* address, size, site; site 0 is a file, which only replaces what was there */
    EVENT_UNMAP, /* address, size */
    EVENT_BEGIN_REMAP, /* address, size, token */
    EVENT_END_REMAP,   /* address, size, site (0 if it failed); the token */

    /* What the keys stand for. Keys of frames and modules are the same in every image. */
    EVENT_SITE,   /* site, stack_end, thread's number; the thread's name, the frames' keys */
    EVENT_FRAME,  /* frame, module or 0, return address within the module's file */
    EVENT_MODULE, /* module, length of the build id; the build id, the path */

    /* Processes. A vfork child writes to its parent's ring, so these name their process. */
    /* image | pid << 32, forked image | fork << 32, parent | obstacle << 32; name, 0, path */
    EVENT_START,
    EVENT_FORK,        /* fork, a number that its child repeats: the image is about to fork */
    EVENT_EXEC,        /* pid, obstacle; the path */
    EVENT_EXEC_FAILED, /* pid */
    EVENT_SPAWNED,     /* pid, obstacle; the path */
    EVENT_EXIT,        /* pid: it is ending of its own accord, though more events may follow */
    EVENT_REAPED,      /* pid, or 0 for the shell of system or popen; status; page faults or 0 */
    EVENT_TYPES
} event_type;

typedef enum { STACK_WHOLE, STACK_TOO_DEEP, STACK_BROKEN } stack_end;

/* Why the recorder cannot see into a program. */
typedef enum {
    OBSTACLE_NONE,
    OBSTACLE_STATIC,
    OBSTACLE_SET_ID,
    OBSTACLE_OTHER_MACHINE,
    OBSTACLE_OTHER_LIBC,
    OBSTACLE_SANITIZER,
    OBSTACLE_OUT_OF_REACH, /* after chroot or setuid, the library or this file cannot be opened */
    OBSTACLE_OWN_ALLOCATOR,
    OBSTACLE_GO,
    OBSTACLE_RAW_CALL, /* it left the recording without a call of exit or exec */
    OBSTACLES
} obstacle;

typedef struct {
    _Atomic uint64_t stamp;
    uint64_t words[3];
} event_slot;

enum { SLOT_PAYLOAD = sizeof(uint64_t[3]) };

/* A stamp has, from its lowest bit: 8 bits of type, 8 of the lap around the ring, 16 of the
 * payload's length, and 32 of the turn. The lap tells a new event from the slot's last one. */
static inline uint64_t make_stamp(event_type type, uint64_t position, uint64_t length,
                                  uint32_t turn)
{
    return type | (position / RING_SLOTS & 0xff) << 8 | length << 16 | (uint64_t)turn << 32;
}

static inline event_type stamp_type(uint64_t stamp)
{
    return stamp & 0xff;
}

static inline bool is_published(uint64_t stamp, uint64_t position)
{
    return (stamp >> 8 & 0xff) == (position / RING_SLOTS & 0xff) && stamp_type(stamp) != EVENT_NONE;
}

static inline uint32_t stamp_length(uint64_t stamp)
{
    return stamp >> 16 & 0xffff;
}

static inline uint32_t stamp_turn(uint64_t stamp)
{
    return (uint32_t)(stamp >> 32);
}

static inline uint64_t slots_for(uint64_t payload_length)
{
    return 1 + (payload_length + SLOT_PAYLOAD - 1) / SLOT_PAYLOAD;
}

/* An image that is about to exit waits while the collector surveys its pages. */
enum {
    LAST_SURVEY_UNWANTED,
    LAST_SURVEY_WANTED,
    LAST_SURVEY_AWAITED,
    LAST_SURVEY_BEGUN,
    LAST_SURVEY_DONE
};

/* Positions count slots and never wrap. They run on when the ring passes to another image. */
typedef struct {
    alignas(128) _Atomic uint64_t head; /* the slots before it are reserved */
    alignas(128) _Atomic uint64_t tail; /* the slots before it have been read */
    _Atomic uint32_t has_waiters;       /* a futex, on which writers wait for room */
    _Atomic uint32_t is_abandoned;      /* the collector found it damaged, and reads it no more */
    _Atomic uint32_t last_survey;       /* a futex */
    alignas(128) event_slot slots[RING_SLOTS];
} event_ring;

enum { DOORBELL_QUIET, DOORBELL_AWAITED, DOORBELL_RUNG };

/* In place of the pid of a process in another pid namespace, where its own means nothing to us. */
#define FOREIGN_PID UINT32_MAX

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): `turn` needs a cache line to itself. */
typedef struct {
    uint64_t magic;
    uint64_t sample_period; /* the mean bytes between two samples, or 0 to record everything */
    uint64_t pid_namespace; /* the inode of the collector's */
    /* Robust, and held by the collector, so the kernel marks it if the collector dies. */
    pthread_mutex_t collector;
    _Atomic uint32_t is_closed;   /* the collector has stopped */
    _Atomic uint32_t doorbell;    /* a futex, on which the collector waits */
    _Atomic uint32_t images;      /* how many have started */
    _Atomic uint32_t lost_images; /* how many found no ring */
    _Atomic uint32_t rings_used;  /* no later ring has ever had an owner */
    /* Orders the events of different images. An image adds one when another has written since its
     * own last event, so a lone process only ever reads it. */
    alignas(128) _Atomic uint32_t turn;
    alignas(128) _Atomic uint32_t owners[MOST_RINGS]; /* a pid, or 0 if the ring is free */
} recording_header;

enum {
    HEADER_BYTES = LARGEST_PAGE,
    RING_BYTES = (sizeof(event_ring) + LARGEST_PAGE - 1) / LARGEST_PAGE * LARGEST_PAGE
};
_Static_assert(sizeof(recording_header) <= HEADER_BYTES, "the header fits before the first ring");

static inline uint64_t ring_offset(uint32_t index)
{
    return HEADER_BYTES + (uint64_t)index * RING_BYTES;
}
