/* Allocations per unit of time, as a chart in text and a table of intervals. */
#pragma once

#include "measure/rate.h"
#include "views/parts.h"

/* Whether a timeline of this metric is one of rates: total-bytes and total-blocks are. */
bool hpa_asks_for_rates(hpa_measure_choice choice);

/* Of the chosen metric. `usual_sites` is how many to name unless `limits` say; 0 names none. */
hpa_rates hpa_chosen_rates(const hpa_input *input, hpa_measure_choice choice, hpa_row_limits limits,
                           size_t usual_sites);

/* For the charts, which draw a series' `heap`: each interval's rate, at its start and its end. */
hpa_snapshots hpa_rate_steps(hpa_pool *pool, const hpa_profile *profile, const hpa_rates *rates);

/* An amount of one interval as the height of a step. */
uint64_t hpa_step_height(hpa_rate_unit unit, const hpa_interval *interval, uint64_t amount);

/* "1.5 MiB per second", of the busiest interval. */
const char *hpa_highest_rate_text(hpa_pool *pool, const hpa_profile *profile,
                                  const hpa_rates *rates);

hpa_document *hpa_rate_view(const hpa_input *input, hpa_measure_choice choice,
                            hpa_row_limits limits, hpa_chart_size size, bool by_site);
