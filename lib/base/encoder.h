/* Compressors. Finishing one writes its end to `into`, but does not finish `into`. */
#pragma once

#include "base/output.h"

hpa_output *hpa_gzip_into(hpa_output *into);

/* The frame carries a checksum of its content. */
hpa_output *hpa_zstd_into(hpa_output *into);

/* A file, compressed if its name ends in .gz or .zst. Finishing this output does finish the file.
 */
hpa_output *hpa_output_to_named_file(hpa_pool *pool, const char *path);
