/* memray counts a mapping as a block of the heap, because Python keeps its small objects in such.
 * munmap may trim or split one, and each piece that is left is then a block. */
#pragma once

#include "model/mapped_memory.h"
#include "model/trace.h"

typedef struct {
    hpa_pool *pool;
    hpa_trace *trace;
    hpa_replay *replay;
    hpa_mapped_ranges pieces;
    uint64_t arena_bytes; /* in the pieces that have the size of one of Python's arenas */
} hpa_memray_mappings;

/* Both take the event's address and bytes. A new mapping replaces what lay in its range. */
void hpa_memray_map(hpa_memray_mappings *self, const hpa_event *event);
void hpa_memray_unmap(hpa_memray_mappings *self, const hpa_event *event);
