/* Pairs the functions that their names left unmatched, by file, line and callers. */
#pragma once

#include "analysis/match.h"

/* Also marks the matched functions that are now in another file. */
void hpa_match_renames(hpa_pool *pool, const hpa_selection *const selections[HPA_SIDES],
                       hpa_matching *matching);
