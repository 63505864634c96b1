/* A new profile that holds just what a view shows. */
#pragma once

#include "transform/view.h"

/* Each row becomes one record, so maxima and access counts stay. The result needs neither the
 * view nor its profile. */
hpa_profile *hpa_rebuild(hpa_pool *pool, const hpa_view *view);

/* Whether a view under this selection has other stacks or figures than its profile. */
bool hpa_selection_changes(const hpa_selection *selection);

/* A frame of another profile, with its strings interned in `profile`. */
hpa_frame hpa_adopted_frame(hpa_profile *profile, hpa_frame frame);
