/* Compression and text encodings, each known by its magic number. */
#pragma once

#include "base/source.h"

/* The plain bytes of `source`, through as many layers as it has, without a byte order mark. */
hpa_source *hpa_decoded(hpa_source *source);
