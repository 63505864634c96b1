/* The finding that the largest site may be an allocator wrapper, though it was not folded. */
#pragma once

#include "analysis/finder.h"
#include "analysis/sites.h"

void hpa_find_possible_wrapper(hpa_finder *finder, const hpa_measure *measure,
                               const hpa_ranking *sites);
