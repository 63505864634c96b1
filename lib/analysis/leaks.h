/* What stayed unfreed, by site or by stack. */
#pragma once

#include "measure/cutoff.h"

typedef struct {
    HPA_VEC(hpa_leak_entry) entries;
    uint64_t total; /* of the metric that orders them, without what is suppressed */
} hpa_leaks;

/* Tells stacks apart by `depth` frames, or by all for 0. `order` is end-bytes or end-blocks. */
hpa_leaks hpa_leaks_of(hpa_pool *pool, const hpa_selection *selection, uint32_t depth,
                       hpa_metric order, hpa_cutoff cutoff);
