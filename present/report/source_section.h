/* The Source section: the largest sites and their callers, as `annotate` lists them. */
#pragma once

#include "report/source_plan.h"

void hpa_write_source(const hpa_page *page, const hpa_source_plan *plan);
