/* The binaries of a raw heaptrack file, which has addresses where an interpreted one has names. */
#pragma once

#include "readers/reader.h"

typedef struct {
    uint64_t start, end;
    hpa_mapping_id mapping;
} hpa_loaded_module;

typedef struct {
    const char *program;
    bool has_return_addresses;
    HPA_VEC(hpa_loaded_module) loaded;
    bool is_sorted;
} hpa_modules;

/* `segments` is the rest of an "m" record: " BIAS ADDRESS SIZE ADDRESS SIZE...". The path "x" is
 * the program, and "-" starts a new list. */
void hpa_load_module(hpa_reader *reader, hpa_modules *modules, hpa_text path, hpa_text segments);

hpa_frame hpa_frame_in_modules(const hpa_profile *profile, hpa_modules *modules, uint64_t address);
