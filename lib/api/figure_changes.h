/* How the main figures of a program changed between two builds, whether or not they have budgets.
 */
#pragma once

#include "api/diff.h"
#include "api/entries.h"

typedef struct {
    const char *metric, *title; /* "peak-bytes" and "Peak" */
    const char *pattern;        /* NULL for the whole selection */
    double values[HPA_SIDES];   /* as a budget on growth would judge them */
    bool is_certain; /* it changed by more than noise or gaps in the recordings can explain */
    bool has_noise;
    const hpa_measure *measure;     /* formats the values */
    const hpa_diff_result *changes; /* NULL if it did not change, or if there are no stacks */
} hpa_figure_change;

typedef struct {
    HPA_VEC(hpa_figure_change) figures;
    const char *unlike; /* why some or all figures are left out, without a full stop; or NULL */
} hpa_figure_changes;

/* Compares the peak, the unfreed bytes, the bytes and blocks allocated, and whatever else the
 * options have a budget for. A figure that one build lacks is left out. */
hpa_figure_changes hpa_compare_figures(hpa_pool *pool, const hpa_comparison_call *call,
                                       bool is_with_previous_build);
