/* The places that allocate: the innermost frame of each stack, once allocators are folded. */
#pragma once

#include "analysis/measure.h"

typedef struct {
    hpa_symbol_id symbol;
    uint64_t value, blocks;

    /* Set by hpa_describe_sites. Each is of the site's largest part, and may be NULL. */
    const hpa_frame *frame;
    const hpa_row *row;
    const char *through; /* the containers that it allocates through, largest first */
} hpa_site;
typedef HPA_VEC(hpa_site) hpa_sites;

/* Those that hold anything, largest first. */
hpa_sites hpa_sites_of(const hpa_measure *measure);

/* One more pass over the rows, for the few sites that are shown. */
void hpa_describe_sites(const hpa_measure *measure, hpa_site *sites, size_t count);

/* Whether a frame after the site is worth naming in a short chain: not if it is library code. */
bool hpa_is_telling_caller(const hpa_selection *selection, const hpa_row *row, uint32_t level);

/* "load_index < main": up to `most` callers after the first `skipped` frames. NULL if none. */
const char *hpa_callers_text(hpa_pool *pool, const hpa_selection *selection, const hpa_row *row,
                             uint32_t skipped, size_t most);
