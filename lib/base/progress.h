/* How long work tells that it is advancing. */
#pragma once

#include "base/output.h"

/* `size` is 0 where it is not known. The last call for a file is `is_over`. */
typedef void hpa_progress(const char *verb, uint64_t done, uint64_t size, bool is_over);

/* An output that leads into `output` and counts the bytes. With no `progress`, `output` itself. */
hpa_output *hpa_with_progress(hpa_output *output, hpa_progress *progress);
