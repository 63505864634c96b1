/* The table of formats. A new format is one folder beside this file, and one row in format.c. */
#pragma once

#include "formats/reader.h"

typedef struct hpa_writer hpa_writer;

typedef struct {
    const char *name, *title;
    const char *file_names; /* patterns of output names that can mean nothing else */
    bool (*detect)(hpa_text head);
    void (*read)(hpa_reader *reader);
    void (*write)(hpa_writer *writer);
    bool binary;
} hpa_format_info;

/* Ends with a row that has no name. */
extern const hpa_format_info hpa_format_table[];

/* Each fails with the list of the formats that would do. */
const hpa_format_info *hpa_readable_format(hpa_pool *pool, const char *name);
const hpa_format_info *hpa_writable_format(hpa_pool *pool, const char *name);

const hpa_format_info *hpa_detect_format(hpa_reader *reader);

/* NULL if the name does not settle it. */
const hpa_format_info *hpa_format_of_output(hpa_pool *pool, const char *path);

#define HPA_DECLARE_READER(format)                                                                 \
    bool hpa_detect_##format(hpa_text head);                                                       \
    void hpa_read_##format(hpa_reader *reader)
#define HPA_DECLARE_WRITER(format) void hpa_write_##format(hpa_writer *writer)

HPA_DECLARE_READER(massif);
HPA_DECLARE_READER(dhat);
HPA_DECLARE_READER(mpatrol);
HPA_DECLARE_READER(mpatrol_trace);
HPA_DECLARE_READER(tracemalloc);
HPA_DECLARE_READER(heaptrack);
HPA_DECLARE_READER(memcheck);
HPA_DECLARE_READER(folded);
HPA_DECLARE_READER(hpz);

/* Stacks on every line, whatever other format their names may resemble. */
bool hpa_is_plainly_folded(hpa_text head);

HPA_DECLARE_WRITER(massif);
HPA_DECLARE_WRITER(dhat);
HPA_DECLARE_WRITER(mpatrol);
HPA_DECLARE_WRITER(tracemalloc);
HPA_DECLARE_WRITER(folded);
HPA_DECLARE_WRITER(hpz);
HPA_DECLARE_WRITER(pprof);
HPA_DECLARE_WRITER(speedscope);
HPA_DECLARE_WRITER(callgrind);
HPA_DECLARE_WRITER(hp);
