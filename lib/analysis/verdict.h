/* Measures recordings for a budget, and has decision.h decide on the figures. */
#pragma once

#include "analysis/decision.h"

/* `builds` has both sides, and the old one may have no runs. With
 * `is_heap_only`, memory that the recorder could not see is left out of account. Fails for a budget
 * that makes no sense for these recordings. */
hpa_verdict *hpa_judge(hpa_pool *pool, hpa_budget budget, const hpa_build builds[HPA_SIDES],
                       hpa_matchings *matchings, bool is_heap_only);

/* Whether the runs that were judged on this side show which stacks have the figure. */
bool hpa_has_stacks(const hpa_verdict *verdict, int side);

/* What changed between the judged runs. Both sides must have stacks. */
hpa_diff *hpa_diff_of_verdict(hpa_pool *pool, const hpa_verdict *verdict, hpa_matchings *matchings);

/* Notes in `profile`, which is the selection's, if its events were kept, the peaks that this budget
 * needs, so that it can still be judged exactly on an hpz file of the profile. */
void hpa_remember_own_peaks(hpa_profile *profile, const hpa_selection *selection,
                            const hpa_budget *budget);
