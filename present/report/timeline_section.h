/* Memory over time: the charts, and the snapshots behind them. */
#pragma once

#include "report/rate_chart.h"

/* The series of the page's analyses must have a snapshot. */
void hpa_write_timeline(const hpa_page *page, const hpa_rate_charts *rates);
