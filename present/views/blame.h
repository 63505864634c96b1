/* Each function's memory, with its callers and callees. */
#pragma once

#include "api/blame.h"
#include "views/parts.h"

hpa_document *hpa_blame_view(const hpa_input *input, const hpa_blame_result *result,
                             hpa_row_limits limits);

/* The same for the functions that the user named. People get the best match in full, and
 * `limits` apply to its callers and callees. Fails if there is none. */
hpa_document *hpa_blame_view_of(const hpa_input *input, const hpa_blame_result *result,
                                const char *name, hpa_row_limits limits);
