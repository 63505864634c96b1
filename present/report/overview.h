/* The top of the report: the headline figures, and the findings. */
#pragma once

#include "api/findings.h"
#include "report/masthead.h"

void hpa_write_overview(const hpa_page *page, const hpa_findings *findings,
                        const hpa_section_links *sections);
