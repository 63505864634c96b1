#pragma once

#include <stdint.h>

/* The most that one process has held so far. The figures need not have come at one time. */
typedef struct {
    uint64_t most_bytes, most_blocks; /* on the heap */
    uint64_t most_mapped;
} hpa_process_usage;
