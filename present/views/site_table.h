/* The largest sites, with their places and callers. */
#pragma once

#include "analysis/sites.h"
#include "views/parts.h"

hpa_table *hpa_site_table(const hpa_input *input, const hpa_measure *measure,
                          const hpa_sites *sites, hpa_row_limits limits);
