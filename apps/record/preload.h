/* The library of our own recorder, and whether a program can load it. */
#pragma once

#include "base/text.h"

/* The path of one of the libraries that come with this program, or NULL. */
const char *find_own_library(hpa_pool *pool, const char *name);

/* "LD_PRELOAD=...", with these libraries before the user's own. It is valid while the pool lasts.
 */
const char *preload_setting(hpa_pool *pool, hpa_strings libraries);

/* The path under which our children can open a descriptor of ours. */
const char *path_of_descriptor(hpa_pool *pool, int descriptor);

/* Fails if the program would not even start with the recorder. */
void require_recordable(hpa_pool *pool, const char *path);
