/* The table of formats that can be read. */
#pragma once

#include "readers/reader.h"

/* Ends with NULL. */
extern const hpa_readable *const hpa_readables[];

/* Fails with the list of the formats that would do. */
const hpa_readable *hpa_readable_format(hpa_pool *pool, const char *name);

/* NULL for a format that cannot be read. */
const hpa_readable *hpa_find_readable(const char *name);

const hpa_readable *hpa_detect_format(hpa_reader *reader);
