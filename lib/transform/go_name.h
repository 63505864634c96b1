/* The names of Go's functions, such as "net/http.(*conn).serve". */
#pragma once

#include "base/text.h"

/* Without the package's directories and without type arguments: "http.(*conn).serve",
 * "main.(*Ring[...]).Push". */
const char *hpa_short_go_name(hpa_pool *pool, const char *name);

/* "net/http". Empty if the name has no package. */
hpa_text hpa_go_package(const char *name);

/* Whether a function belongs to Go's standard library. `file` may be NULL. */
bool hpa_is_go_library(const char *name, const char *file);
