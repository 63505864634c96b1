/* The sites that keep rising, each with its curve. */
#pragma once

#include "api/findings.h"
#include "report/page.h"

/* The steady risers, and the sites that findings of growth name. NULL if there are none. */
const hpa_table *hpa_rising_sites(const hpa_input *input, const hpa_findings *findings,
                                  hpa_row_limits limits);

void hpa_write_growth(const hpa_page *page, const hpa_table *sites);
