/* The default screen: how much, when, and who. */
#pragma once

#include "api/sites.h"
#include "views/parts.h"

typedef struct {
    bool shows_all_findings; /* and all listed sites, however long the screen gets */
    size_t reserved_lines;   /* of the screen, for what the caller adds */
    hpa_chart_size chart;
    hpa_setting heap_admin;
} hpa_summary_options;

hpa_document *hpa_summary_view(const hpa_input *input, const hpa_sites_result *sites,
                               const hpa_summary_options *options);
