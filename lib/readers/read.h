/* Reading a profile of any format. */
#pragma once

#include "readers/reader.h"

/* The profile's pool is a child of `pool`. An error names the file and the position in it. */
hpa_profile *hpa_read(hpa_pool *pool, const char *path, const hpa_read_options *options);
hpa_profile *hpa_read_descriptor(hpa_pool *pool, const char *name, int descriptor,
                                 const hpa_read_options *options);
hpa_profile *hpa_read_text(hpa_pool *pool, const char *name, hpa_text content,
                           const hpa_read_options *options);
