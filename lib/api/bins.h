/* The histogram of block sizes. */
#pragma once

#include "measure/measure.h"

struct hpa_bins_result {
    hpa_pool *pool;
    HPA_VEC(hpa_bin_entry) entries;
    bool is_by_mean, is_grouped;
};

typedef struct {
    bool is_by_powers;
    size_t most_exact;     /* with more bins than this, rare sizes are grouped; 0 is no limit */
    uint64_t open_from;    /* the last bin holds all blocks from this size on */
    hpa_size_rows further; /* sizes that get a bin even if it is empty, such as a baseline's */
} hpa_bin_widths;

hpa_bins_result *hpa_list_bins(hpa_pool *pool, const hpa_selection *selection,
                               hpa_bin_widths widths);
