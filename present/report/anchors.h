/* Links to functions, which hold from one run's report to the next. */
#pragma once

#include "transform/selection.h"

/* By symbol: "#f-main" for each of `functions`, all different, and NULL for the others. */
const char *const *hpa_links_to(hpa_pool *pool, const hpa_selection *selection, hpa_ids functions);
