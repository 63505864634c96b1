/* The parts of a program that own its memory, or a change: where the calls from main split. */
#pragma once

#include "analysis/owner_tree.h"

typedef HPA_VEC(hpa_owner_entry) hpa_owners;

/* Has no entry where the sites say the same. A branch with no more than `noise` is left out. */
hpa_owners hpa_owners_of(hpa_pool *pool, hpa_owner_input input, const hpa_measured *measured,
                         uint64_t noise);
