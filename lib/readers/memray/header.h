/* The header of a memray capture, and what it shows about the run. */
#pragma once

#include "readers/memray/fields.h"

#define HPA_MEMRAY_MAGIC "memray"

/* From this version on, a frame is a code object and an offset, and most records are recoded. */
enum { HPA_MEMRAY_CODE_OBJECTS = 12 };

typedef struct {
    uint32_t version;
    uint32_t python; /* as in sys.hexversion; 0 before version 12 */
    bool is_native, is_aggregated;
    bool hides_small_objects; /* they lie in Python's arenas, and only those are recorded */
    uint64_t start, end;      /* in milliseconds since 1970; `end` is 0 after a crash */
    uint64_t main_thread;
    uint64_t skipped_frames; /* the main thread's outermost, which are memray's own */
    bool follows_forks;
} hpa_memray_header;

/* In milliseconds. 0 after a crash. */
static inline uint64_t hpa_memray_duration(const hpa_memray_header *header)
{
    return header->end - HPA_MIN(header->end, header->start);
}

/* Also gives the profile its command and its coverage. */
hpa_memray_header hpa_read_memray_header(hpa_memray_input *input);
