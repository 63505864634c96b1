/* A series in a few characters. */
#pragma once

#include "base/statistics.h"

/* From 0 to the highest point, along `x`, which must rise. A column shows the highest point in it,
 * so that no burst is lost. Fewer points than `columns` get a column each. */
const char *hpa_sparkline(hpa_pool *pool, const hpa_data_point *points, size_t count,
                          size_t columns);
