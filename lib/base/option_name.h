/* An option's name with its value, and how messages spell the name. */
#pragma once

#include "base/vec.h"

/* Such as {"focus", "Cache::"}. A zeroed one is none. */
typedef struct {
    const char *name;
    const char *value; /* NULL for an option that takes none */
} hpa_named_option;
typedef HPA_VEC(hpa_named_option) hpa_named_options;

/* How a message spells an option, in the library and in the program alike: "--focus". */
const char *hpa_option_name(hpa_pool *pool, const char *name);
