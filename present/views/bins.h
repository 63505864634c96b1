/* The histogram of block sizes. */
#pragma once

#include "views/usage_cells.h"

typedef enum { HPA_BINS_FITTING, HPA_BINS_EXACT, HPA_BINS_POWERS } hpa_binning;

typedef struct {
    hpa_usage_options usage;
    hpa_binning binning;
    hpa_setting open_bin;          /* the last bin holds all blocks from this size on */
    const hpa_selection *baseline; /* adds a column for the change in blocks; may be NULL */
} hpa_bins_options;

hpa_document *hpa_bins_view(const hpa_input *input, const hpa_bins_options *options);
