/* The table of formats that can be read. */
#pragma once

#include "readers/reader.h"

/* Ends with NULL. */
extern const hpa_readable *const hpa_readables[];

/* Fails with the list of the formats that would do. */
const hpa_readable *hpa_readable_format(hpa_pool *pool, const char *name);

/* NULL for a format that cannot be read. */
const hpa_readable *hpa_find_readable(const char *name);

/* The traits of the format and the profiler that a profile names. */
hpa_format_traits hpa_format_traits_of(const hpa_profile *profile);

/* Advice on what records a well-known metric, such as "DHAT, heaptrack or mtrace". */
const char *hpa_profilers_recording(hpa_pool *pool, hpa_metric metric);

const hpa_readable *hpa_detect_format(hpa_reader *reader);
