/* Downloads from the servers that DEBUGINFOD_URLS names. Nothing else here uses the network. */
#pragma once

#include "base/pool.h"

typedef struct hpa_debuginfod hpa_debuginfod;

/* Fails if no server is named or libdebuginfod is not installed. */
hpa_debuginfod *hpa_debuginfod_new(hpa_pool *pool);

/* Both give the file's path in libdebuginfod's cache, or NULL if no server has it. */
const char *hpa_download_binary(hpa_debuginfod *self, const char *build_id);
const char *hpa_download_debug_file(hpa_debuginfod *self, const char *build_id);
