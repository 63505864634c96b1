/* jemalloc and gperftools number their dumps in the file's name, and nowhere in the file. */
#pragma once

#include "base/text.h"

typedef struct {
    hpa_text process; /* the start of the path, which the dumps of one process share */
    uint64_t sequence;
    uint64_t pid; /* jemalloc's only */
} hpa_dump_name;

/* PREFIX.PID.SEQUENCE.KIND.heap, where the kind is "f", or a letter and a count of its own. */
bool hpa_parse_jemalloc_name(const char *path, hpa_dump_name *name);

/* PREFIX.0001.heap */
bool hpa_parse_gperftools_name(const char *path, hpa_dump_name *name);

/* The `process` of either kind of name. Empty for any other. */
hpa_text hpa_dump_process(const char *path);
