/* The code objects, frames, threads and stacks of a capture. Whole and aggregated files share them.
 */
#pragma once

#include "readers/memray/header.h"

typedef struct {
    const char *function, *file;
    hpa_text line_table;
    int32_t first_line;
} hpa_memray_code;

typedef struct {
    hpa_digest digest; /* of the thread, this frame and all its callers */
    hpa_frame_id frame;
} hpa_memray_level;

typedef struct {
    uint64_t id;
    const char *name;
    HPA_VEC(hpa_memray_level) stack; /* outermost first; empty in an aggregated file */
    hpa_stack_id record;             /* of that stack, or HPA_NONE until it allocates */
} hpa_memray_thread;

typedef struct {
    hpa_memray_input input;
    hpa_memray_header header;
    hpa_pool *pool; /* of the tables below */
    HPA_VEC(hpa_memray_code) codes;
    HPA_VEC(hpa_memray_thread) threads;
    hpa_map code_by_id, frame_by_id, frame_by_instruction, thread_by_id;
    hpa_memray_thread *thread; /* the current one */
    hpa_ids thread_of_record, stack;
    uint64_t last_first_line, frames_in_stacks;
    uint64_t most_arena_bytes; /* that Python's allocator of small objects held */
} hpa_memray_capture;

/* The records that all layouts have, with the same numbers. */
enum {
    HPA_MEMRAY_NATIVE_NODE = 5,
    HPA_MEMRAY_MAPS = 6,
    HPA_MEMRAY_MODULE = 7,
    HPA_MEMRAY_SEGMENT = 8,
    HPA_MEMRAY_THREAD_NAME = 10,
    HPA_MEMRAY_THREAD = 12,
    HPA_MEMRAY_CODE = 14
};

/* Reads the body of one of those records, and fails for any other type. */
void hpa_read_memray_shared_record(hpa_memray_capture *self, unsigned type);

/* Makes a thread the current one. */
void hpa_switch_memray_thread(hpa_memray_capture *self, uint64_t id);

hpa_frame_id hpa_memray_frame(hpa_memray_capture *self, const char *function, const char *file,
                              int64_t line);

/* The frame of an instruction of a code object. */
hpa_frame_id hpa_memray_frame_at(hpa_memray_capture *self, uint64_t code_id, int64_t offset);

/* For the layouts that number their frames. */
void hpa_number_memray_frame(hpa_memray_capture *self, uint64_t id, hpa_frame_id frame);
hpa_frame_id hpa_numbered_memray_frame(const hpa_memray_capture *self, uint64_t id);

/* The current thread's record for the frames in `stack`, which are innermost first. */
hpa_stack_id hpa_memray_record(hpa_memray_capture *self);

/* Labels the records with their threads' names, which may come after a thread's first events. */
void hpa_label_memray_threads(hpa_memray_capture *self);

/* What an event's number for its allocator means. */
typedef enum {
    HPA_MEMRAY_MALLOC,
    HPA_MEMRAY_FREE,
    HPA_MEMRAY_MMAP,
    HPA_MEMRAY_MUNMAP
} hpa_memray_call;

static inline hpa_memray_call hpa_memray_call_of(const hpa_memray_capture *self, uint64_t allocator)
{
    static const uint8_t CALLS[2][16] = {{[2] = HPA_MEMRAY_FREE,
                                          [15] = HPA_MEMRAY_FREE,
                                          [10] = HPA_MEMRAY_MMAP,
                                          [11] = HPA_MEMRAY_MUNMAP},
                                         {[1] = HPA_MEMRAY_FREE,
                                          [5] = HPA_MEMRAY_FREE,
                                          [14] = HPA_MEMRAY_MMAP,
                                          [15] = HPA_MEMRAY_MUNMAP}};
    if (!allocator || allocator >= HPA_COUNT(*CALLS))
        hpa_malformed(self->input.reader, "there is no allocator %" PRIu64, allocator);
    return CALLS[self->header.version >= HPA_MEMRAY_CODE_OBJECTS][allocator];
}

/* Whether a mapping has the size of an arena: 1 MiB, or 256 KiB before Python 3.10. */
static inline bool hpa_is_arena_size(uint64_t bytes)
{
    return bytes == 1 << 20 || bytes == 256 << 10;
}
