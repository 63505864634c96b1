/* A new profile that holds just what a selection shows. */
#pragma once

#include "transform/selection.h"

/* Each row becomes one record, so maxima and access counts stay. The result needs neither the
 * selection nor its profile. */
hpa_profile *hpa_rebuild(hpa_pool *pool, const hpa_selection *selection);

/* Whether a selection with these options has other stacks or figures than its profile. */
bool hpa_select_options_change(const hpa_select_options *options);
