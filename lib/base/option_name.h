/* How a message names an option. The library knows options by name, and flags not at all. */
#pragma once

#include "base/pool.h"

/* "option 'focus'". A program with flags links its own definition, which gives "--focus". */
const char *hpa_option_name(hpa_pool *pool, const char *name);
