/* A shared library that is loaded when it is first needed, so that other runs do not pay for it. */
#pragma once

#include "base/pool.h"

/* A function to look up, and where its pointer lies in the caller's table of functions. */
typedef struct {
    const char *name;
    size_t offset;
} hpa_import;

/*
 * Fills `table` with the imports. Returns NULL, or else why the library cannot be used. It stays
 * loaded, since libraries with caches of their own do not survive being unloaded.
 */
const char *hpa_load_shared_object(hpa_pool *pool, const char *soname, const hpa_import *imports,
                                   size_t count, void *table);
