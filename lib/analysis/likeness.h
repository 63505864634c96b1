/* Whether two recordings measure the same thing, so that a difference between them is a change. */
#pragma once

#include "transform/selection.h"

/* NULL if they do. Otherwise one or two sentences, without the last full stop, on how they differ
 * and how to record them alike. `metric` is a column of `newer`, or HPA_NO_METRIC.
 * `old_name` is what the sentences call the old one, such as "baseline". */
const char *hpa_why_unlike(hpa_pool *pool, const hpa_selection *old, const hpa_selection *newer,
                           hpa_metric metric, const char *old_name);

/* The most by which the peak of the whole heap can be higher in `newer` for no other reason than
 * that the recordings are unlike. It is infinite unless only their exact profilers differ. */
double hpa_peak_disagreement(hpa_pool *pool, const hpa_selection *old, const hpa_selection *newer);
