/* The blame table: an entry for each function, with a row for each caller and callee. */
#pragma once

#include "report/blame_plan.h"

void hpa_write_blame(const hpa_page *page, const hpa_blame_plan *plan, hpa_ids functions);
