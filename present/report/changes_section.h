/* The changes from the baseline: one metric in full, and the sites of each other that changed. */
#pragma once

#include "report/page.h"

/* The metric whose total has the largest relative change. NULL if none changed. */
const char *hpa_most_changed_metric(const hpa_analyses *analyses);

/* `diff` is the document of the metric that leads. */
void hpa_write_changes(const hpa_page *page, const hpa_document *diff);
