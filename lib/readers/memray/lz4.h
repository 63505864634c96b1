/* memray compresses a finished capture as one LZ4 frame. */
#pragma once

#include "base/stream.h"

#define HPA_LZ4_MAGIC "\x04\x22\x4d\x18"

/* The content of the frame that `compressed` starts with. */
hpa_stream *hpa_lz4_content(hpa_stream *compressed);
