/* Whether a site's memory is still rising when the heap peaks. */
#pragma once

#include "analysis/series.h"

typedef struct {
    enum { HPA_NOT_GROWING, HPA_SLOWING, HPA_GROWING } trend;
    size_t snapshots; /* the detailed ones from its first byte to the peak */
    uint64_t first, last;
    double late_pace; /* that of the last third of that time, as a share of the first third's */
} hpa_growth;

hpa_growth hpa_growth_of(const hpa_bands *bands, size_t band);
