/* The tuned path for the lines "+ SIZE TRACE ADDRESS" and "- ADDRESS" of a raw file. */
#pragma once

#include "base/parse_ahead.h"
#include "model/trace.h"
#include "readers/heaptrack/traces.h"

typedef struct {
    uint64_t address, size;
    uint64_t trace;
    bool frees;
} hpa_raw_event;

/* A few lines in a row, so that what they touch fits in the processor's cache. */
enum { HPA_LONGEST_RAW_RUN = 64 };

typedef struct {
    hpa_stretch stretch;
    hpa_raw_event events[];
} hpa_raw_run;

hpa_block_parser hpa_parse_raw_events;

/* Fetches the memory that the run's events will need, and changes nothing. Each event gets the
 * record of its trace in `records`, or HPA_NONE if it has none yet. */
void hpa_prepare_raw_run(const hpa_raw_run *run, const hpa_traces *traces, const hpa_replay *replay,
                         const hpa_live_blocks *blocks, hpa_stack_id *records);
