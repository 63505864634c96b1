/* The places that allocate: the innermost frame of each stack, once allocators are folded. */
#pragma once

#include "analysis/cause.h"
#include "measure/measure.h"

/* Returns a cause for each of the first `count` sites, from one pass over the rows. */
const hpa_site_cause **hpa_describe_sites(const hpa_measure *measure, const hpa_ranked *sites,
                                          size_t count);

/* Returns an entry for each of the first `shown` sites, and then one that sums the others. */
hpa_site_entry *hpa_site_entries(const hpa_measure *measure, hpa_ranking sites, size_t shown);
