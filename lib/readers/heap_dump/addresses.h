/* The frames of a dump's addresses, with the names that `jeprof --raw` may have put before it. */
#pragma once

#include "readers/reader.h"

typedef struct {
    hpa_frame_id first, end;
} hpa_frame_span;

/* A zeroed one is empty. */
typedef struct {
    hpa_map names_by_address, span_by_address;
    hpa_strings names; /* "OUTER--INLINED--INNERMOST" */
    HPA_VEC(hpa_frame_span) spans;
} hpa_addresses;

/* Reads the lines after "--- symbol", and the "---" that ends them. */
void hpa_read_symbol_table(hpa_reader *reader, hpa_addresses *addresses);

/* Makes a stack of "0x4b485e 0x4b4823 ...". */
void hpa_read_addresses(hpa_reader *reader, hpa_addresses *addresses, hpa_text list,
                        hpa_ids *stack);
