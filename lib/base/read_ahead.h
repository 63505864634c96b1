#pragma once

#include "base/stream.h"

/* The plain bytes of a file. A large compressed one is decoded on a second thread. */
hpa_stream *hpa_open_decoded(hpa_pool *pool, const hpa_limits *limits, const char *path,
                             hpa_progress *progress);
