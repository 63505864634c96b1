/* The JSON of V8's sampling heap profile, as a tree of calls. Keys may come in any order. */
#pragma once

#include "readers/reader.h"

typedef struct {
    uint32_t parent; /* HPA_NONE for the root */
    const char *function, *url;
    int64_t line, column; /* where the function begins, from 0; -1 is unknown */
    uint64_t bytes;       /* already scaled up from the samples */
    bool is_built_in, has_frame, has_bytes;
} hpa_v8_node;

typedef struct {
    HPA_VEC(hpa_v8_node) nodes; /* a parent comes before its children */
    uint64_t samples, smallest_sample;
} hpa_v8_tree;

hpa_v8_tree hpa_read_v8_tree(hpa_reader *reader);
