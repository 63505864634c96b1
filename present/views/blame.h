/* Each function's memory, with its callers and callees. */
#pragma once

#include "api/blame.h"
#include "views/parts.h"

hpa_document *hpa_blame_view(const hpa_input *input, const hpa_blame_result *result,
                             hpa_row_limits limits);
