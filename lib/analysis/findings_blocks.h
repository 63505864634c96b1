/* Findings that need more than live bytes: leaks, churn, unused blocks, sizes. */
#pragma once

#include "analysis/finder.h"

void hpa_find_in_blocks(hpa_finder *finder);
