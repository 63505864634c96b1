/* The library of our own recorder, and whether a program can load it. */
#pragma once

#include "base/pool.h"

/* The path of the preloaded library, or NULL if this build has none. */
const char *find_recorder(hpa_pool *pool);

/* Fails if the program would not even start with the recorder. */
void require_recordable(hpa_pool *pool, const char *path);

