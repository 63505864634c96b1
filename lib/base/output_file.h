/* Outputs that lead to a file or a descriptor. */
#pragma once

#include "base/output.h"

/* Once the reader of a pipe has gone, writing fails with HPA_STOPPED; finishing does not. */
hpa_output *hpa_output_to_descriptor(hpa_pool *pool, int descriptor, const char *name);

/* The file appears when the output is finished; until then `path` is untouched. */
hpa_output *hpa_output_to_file(hpa_pool *pool, const char *path);

/* Fails as writing to `path` would, as far as that can be told without touching it. */
void hpa_require_writable(hpa_pool *pool, const char *path);

/* Whether outputs to the two paths would end in one regular file. It need not exist yet. */
bool hpa_is_same_output(hpa_pool *pool, const char *path, const char *other);
