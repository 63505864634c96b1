/* The steps that keys take: filters on the function under the cursor, and other metrics. Each
 * function fails, and says why, if there is no such step. */
#pragma once

#include "browse/step.h"

/* `option` is "focus", "hide", "ignore" or "alloc-fn". */
step_change filter_on_function(hpa_pool *pool, const step *shown, const char *option,
                               hpa_symbol_id function);
step_change filter_on_library(hpa_pool *pool, const step *shown, const char *option,
                              hpa_symbol_id function);

/* A pattern as the name that it was made from, if it was made here. */
const char *name_in_pattern(hpa_pool *pool, const char *pattern);

/* The next or the previous metric. It counts blocks if the present one does. */
step_change other_metric(hpa_pool *pool, step *shown, bool goes_back);

/* From bytes to the number of their blocks, or back. */
step_change other_unit(hpa_pool *pool, step *shown);

/* "The metric is peak-bytes; m switches to total-bytes, then end-bytes." */
const char *metric_note(hpa_pool *pool, step *shown);
