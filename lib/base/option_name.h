/* Options by name. The library knows them so, and flags not at all. */
#pragma once

#include "base/vec.h"

/* Such as {"focus", "Cache::"}. A zeroed one is none. */
typedef struct {
    const char *name;
    const char *value; /* NULL for an option that takes none */
} hpa_named_option;
typedef HPA_VEC(hpa_named_option) hpa_named_options;

/* For a message: "option 'focus'". A program with flags links its own, which gives "--focus". */
const char *hpa_option_name(hpa_pool *pool, const char *name);
