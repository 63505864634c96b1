/* The chart of allocation over time, and the table of its intervals. */
#pragma once

#include "report/chart.h"
#include "report/page.h"

/* Without intervals if the profile has no rates. Gives its sites a colour, since one that allocates
 * much may hold too little to have one. */
hpa_rates hpa_charted_rates(hpa_analyses *analyses);

/* `rates` must have intervals. The time axis is that of `beside`. */
void hpa_write_rate_chart(const hpa_page *page, const hpa_rates *rates, const hpa_plot *beside);
