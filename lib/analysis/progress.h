/* How far a run has got at each snapshot. On a busy machine the wall clock also counts the time in
 * which the program waits, and a steady leak then looks like stairs. Its allocations do not. */
#pragma once

#include "model/profile.h"

/* One rising position for each snapshot, of which there must be two or more. They are the
 * snapshots' times, unless those are of a wall clock that runs unevenly against the allocations. */
const double *hpa_progress_of(hpa_pool *pool, const hpa_profile *profile,
                              const hpa_snapshots *snapshots);
