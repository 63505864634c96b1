/* A pprof file as flat tables. Its fields come in any order, so nothing can be linked until all of
 * them have been read. Texts are indexes into `strings`. */
#pragma once

#include "readers/reader.h"

typedef struct {
    uint64_t type, unit;
} hpa_pprof_type;

typedef struct {
    uint64_t key, text;
    int64_t number;
} hpa_pprof_label;

/* Each part ends here in its table, and starts where that of the sample before ends. */
typedef struct {
    size_t stack_end, values_end, labels_end;
} hpa_pprof_sample;

typedef struct {
    uint64_t start, limit, file_offset, filename, build_id;
} hpa_pprof_mapping;

typedef struct {
    uint64_t id, mapping_id, address;
    size_t first_line, line_count;
    bool is_defined; /* and not just named by a sample */
} hpa_pprof_location;

typedef struct {
    uint64_t function_id;
    int64_t line;
} hpa_pprof_line;

typedef struct {
    uint64_t name, system_name, filename;
} hpa_pprof_function;

typedef struct {
    HPA_VEC(hpa_text) strings;
    HPA_VEC(hpa_pprof_type) types;
    HPA_VEC(hpa_pprof_sample) samples;
    hpa_ids stacks; /* indexes into `locations` */
    HPA_VEC(int64_t) values;
    HPA_VEC(hpa_pprof_label) labels;
    HPA_VEC(hpa_pprof_mapping) mappings;
    HPA_VEC(hpa_pprof_location) locations;
    HPA_VEC(hpa_pprof_line) lines;
    HPA_VEC(hpa_pprof_function) functions;
    hpa_map mapping_by_id, location_by_id, function_by_id;
    hpa_ids location_by_small_id; /* HPA_NONE for one not seen; the map has the larger ids */
    hpa_numbers comments;
    uint64_t time_nanos, duration_nanos, period, default_sample_type;
    bool has_period_type;
} hpa_pprof_tables;

/* The format has no magic number, so this checks the shape of the fields that `head` holds. */
bool hpa_is_pprof(hpa_text head);

/* Reads the whole file into the reader's pool. Every string of the result is followed by a NUL. */
hpa_pprof_tables *hpa_read_pprof_tables(hpa_reader *reader);

/* Fails for an index that the file has no string for. */
hpa_text hpa_pprof_text(const hpa_reader *reader, const hpa_pprof_tables *tables, uint64_t index);
