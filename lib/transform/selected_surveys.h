/* The surveys of a selection. */
#pragma once

#include "transform/selection_types.h"

/*
 * Their rows name the selection's rows in place of the profile's records. A survey of which the
 * filters keep every stack stays whole, so `--where process=...` selects a process. One of which
 * they keep none is left out. Of the others, only the parts that have stacks remain.
 */
hpa_surveys hpa_selected_surveys(hpa_pool *pool, const hpa_selection *selection);
