/* Compression and text encodings, each known by its magic number. */
#pragma once

#include "base/stream.h"

/* The plain bytes of `stream`, through as many layers as it has, without a byte order mark. */
hpa_stream *hpa_decoded(hpa_stream *stream);
