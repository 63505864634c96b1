/* What grew and what shrank. */
#pragma once

#include "api/diff.h"
#include "views/spread_cells.h"

typedef struct {
    hpa_measure_choice choices[HPA_SIDES]; /* the second only for another snapshot or moment */
    hpa_row_limits limits;
} hpa_diff_options;

/* Compares two inputs itself, for a page. */
hpa_document *hpa_diff_view(const hpa_input *old, const hpa_input *newer,
                            const hpa_diff_options *options);

/* Of the medians of several runs on each side. */
hpa_document *hpa_runs_diff_view(const hpa_runs runs[HPA_SIDES], const hpa_diff_result *result,
                                 hpa_row_limits limits);
