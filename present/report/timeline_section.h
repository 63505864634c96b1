/* Memory over time: the charts, and the snapshots behind them. */
#pragma once

#include "measure/rate.h"
#include "report/page.h"

/* The series of the page's analyses must have a snapshot. */
void hpa_write_timeline(const hpa_page *page, const hpa_rates *rates);
