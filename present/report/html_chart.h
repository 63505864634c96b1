/* A chart of memory over time in a page, with its legend. */
#pragma once

#include "report/chart.h"
#include "report/page.h"

void hpa_write_chart(const hpa_page *page, const hpa_plot *plot, const char *description);

/* Heap, overhead and stacks. `series` must not be empty. */
void hpa_write_totals_chart(const hpa_page *page, const hpa_profile *profile, hpa_snapshots series);
void hpa_write_chart_block(const hpa_page *page, const hpa_chart *chart);
