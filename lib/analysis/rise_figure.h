/* What a part's steady risers added within one run, as a figure that a budget can limit. */
#pragma once

#include "analysis/bounds.h"

/* Fails, and says how to record, if the profile has too few snapshots to judge growth. */
hpa_figure hpa_rise_figure(hpa_pool *pool, const hpa_part *part);
