/* What the text dumps of jemalloc and gperftools share: both descend from one format. */
#pragma once

#include "readers/heap_dump/addresses.h"
#include "readers/sampled.h"

typedef struct {
    hpa_reader *reader;
    hpa_addresses addresses;
    hpa_ids stack;
    uint64_t stacks;        /* the whole ones so far */
    uint64_t period;        /* the mean bytes between two samples; 0 if every block is counted */
    bool has_totals;        /* the figures in brackets count all allocations */
    bool has_signed_blocks; /* gperftools' heap profiler may write a negative count of blocks */
    bool lacks_live_blocks; /* one of those counts was no wrapped number, but meaningless */
    const char *profiler_remark; /* the "%warn" lines before the header, or NULL */
} hpa_dump;

/* Reads up to the header, which it returns, past a title, warnings and a symbol table. */
hpa_text hpa_open_dump(hpa_dump *dump);

/* For detection: whether the header, in any case, starts with `opening`. */
bool hpa_dump_opens_with(hpa_text head, const char *opening);

/* Consumes "BLOCKS: BYTES [BLOCKS: BYTES]", or fails. */
hpa_usage hpa_take_counts(hpa_dump *dump, hpa_text *line);

/* What the samples stand for, each figure made whole by `to_integer`, such as round. */
hpa_usage hpa_unsampled(const hpa_dump *dump, hpa_usage samples, double (*to_integer)(double));

/* The record of the current stack. */
hpa_stack_id hpa_dump_record(hpa_dump *dump, hpa_labels_id labels);

/* Gives the profile its columns, once the header has set `period` and `has_totals`. */
void hpa_start_live_columns(const hpa_dump *dump);

/* Charges the live figures, and the totals if there are any. */
void hpa_charge_dump(const hpa_dump *dump, hpa_stack_id record, hpa_usage usage);

/* For a dump that ended before its memory map. */
void hpa_report_missing_map(const hpa_dump *dump);

static inline hpa_usage hpa_usage_without(hpa_usage whole, hpa_usage part)
{
    return (hpa_usage){whole.total_bytes - part.total_bytes, whole.total_blocks - part.total_blocks,
                       whole.end_bytes - part.end_bytes, whole.end_blocks - part.end_blocks};
}
