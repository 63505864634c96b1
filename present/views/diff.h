/* What grew and what shrank. */
#pragma once

#include "api/diff.h"
#include "views/spread_cells.h"

typedef struct {
    hpa_measure_choice choices[HPA_SIDES]; /* the second only for another snapshot or moment */
    hpa_row_limits limits;
    struct hpa_matchings *matchings; /* those that the page has made already; may be NULL */
} hpa_diff_options;

/* Compares two inputs itself, for a page. */
hpa_document *hpa_diff_view(const hpa_input *old, const hpa_input *newer,
                            const hpa_diff_options *options);

hpa_document *hpa_changes_view(hpa_pool *pool, const hpa_diff_result *diff, hpa_row_limits limits);
