/* A history of builds as one HTML page. */
#pragma once

#include "measure/trend_result.h"
#include "report/options.h"

/* Does not finish the output. */
void hpa_write_trend_page(hpa_output *output, const hpa_trend *trend,
                          const hpa_report_options *options, const hpa_notes *warnings);
