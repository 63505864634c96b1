/* The chart of allocation over time, and the table of its intervals. */
#pragma once

#include "report/chart.h"
#include "report/page.h"

/* Each is without intervals if the profile has no such rates. */
typedef struct {
    hpa_rates bytes, blocks;
} hpa_rate_charts;

/* Gives their sites a colour, since one that allocates
 * much may hold too little to have one. */
hpa_rate_charts hpa_charted_rates(hpa_analyses *analyses);

/* `rates` must have intervals. The time axis is that of `beside`. */
void hpa_write_rate_chart(const hpa_page *page, const hpa_rates *rates, const hpa_plot *beside);
