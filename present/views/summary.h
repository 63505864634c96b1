/* The default screen: how much, when, and who. */
#pragma once

#include "views/parts.h"

typedef struct {
    hpa_measure_choice choice;
    hpa_row_limits limits;
    hpa_chart_size chart;
    hpa_setting heap_admin;
} hpa_summary_options;

hpa_document *hpa_summary_view(const hpa_input *input, const hpa_summary_options *options);
