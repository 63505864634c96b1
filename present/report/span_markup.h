/* The data of spans, as hidden markup for templates/script/span.js. */
#pragma once

#include "report/chart.h"
#include "report/page.h"

/* Writes nothing for a profile without two detailed snapshots. `plot` gives the time axis. */
void hpa_write_span_data(const hpa_page *page, const hpa_plot *plot);
