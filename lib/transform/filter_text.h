/* Says which stacks a selection's figures leave out. */
#pragma once

#include "transform/selection.h"

/* "focus Cache::, ignore ^test_", after any filter that the profile was written with. NULL if it
 * has all stacks. */
const char *hpa_filter_text(hpa_pool *pool, const hpa_selection *selection);
