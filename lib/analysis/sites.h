/* The places that allocate: the innermost frame of each stack, once allocators are folded. */
#pragma once

#include "analysis/cause.h"
#include "measure/measure.h"

typedef struct {
    hpa_symbol_id symbol;
    uint64_t value, blocks;
    hpa_cause cause; /* set by hpa_describe_sites */
} hpa_site;
typedef HPA_VEC(hpa_site) hpa_sites;

/* Those that hold anything, largest first. */
hpa_sites hpa_sites_of(const hpa_measure *measure);

/* One more pass over the rows, for the few sites that are shown. */
void hpa_describe_sites(const hpa_measure *measure, hpa_site *sites, size_t count);
