/* A function's identity: its name without what changes from one build to the next. */
#pragma once

#include "base/text.h"

/* Demangles, and drops hashes, symbol versions and the suffixes of compiler-made clones. */
const char *hpa_clean_name(hpa_pool *pool, const char *name);
