/* Decides whether a site's rise is worth a finding, and whether it looks like a leak. */
#pragma once

#include "analysis/growth.h"

/* Why a steady rise is no alarm. */
typedef enum { HPA_NO_DOUBT, HPA_TOO_SMALL, HPA_TOO_LATE, HPA_MAY_BE_BUILDING } hpa_leak_doubt;

hpa_leak_doubt hpa_doubt_about_leak(const hpa_heap_growth *growth, const hpa_site_growth *site);
bool hpa_has_slowed(const hpa_site_growth *site);

/* For how much of the run the site rises, from 0 to 1. */
double hpa_rising_share_of_run(const hpa_heap_growth *growth, const hpa_site_growth *site);

/* A rise is worth a finding if it has the least notable size or is a notable share of the heap. */
bool hpa_is_notable_rise(const hpa_heap_growth *growth, uint64_t rise);
uint64_t hpa_least_notable_rise(void);

/* Whether the program frees all that the site has gathered as it ends, so that no free is missing.
 */
bool hpa_is_freed_at_exit(const hpa_heap_growth *growth, const hpa_site_growth *site);
