/* The table of formats that can be written. */
#pragma once

#include "writers/writer.h"

/* Ends with NULL. */
extern const hpa_writable *const hpa_writables[];

/* Fails with the list of the formats that would do. */
const hpa_writable *hpa_writable_format(hpa_pool *pool, const char *name);

/* NULL if the name does not settle it. */
const hpa_writable *hpa_format_of_output(hpa_pool *pool, const char *path);

/* By `name`, or else by `path`. Either may be NULL; it fails if neither tells. */
const hpa_writable *hpa_target_format(hpa_pool *pool, const char *name, const char *path);
