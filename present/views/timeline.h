/* Memory over time, as a chart in text and a table of snapshots. */
#pragma once

#include "views/parts.h"

typedef struct {
    hpa_measure_choice choice;
    hpa_row_limits limits;
    hpa_chart_size chart;
    bool by_site;
} hpa_timeline_options;

/* Fails, saying what is missing, if the input has no such timeline. */
void hpa_require_timeline_view(const hpa_input *input, const hpa_timeline_options *options);

hpa_document *hpa_timeline_view(const hpa_input *input, const hpa_timeline_options *options);
