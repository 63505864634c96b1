/* The parts of the resident set as metrics, such as peak-rss-pinned-bytes and end-rss-free-bytes.
 */
#pragma once

#include "model/profile.h"

/* For messages. */
#define HPA_RSS_METRIC_NAMES "peak-rss-PART-bytes, end-rss-PART-bytes"

typedef struct {
    hpa_rss_part part;
    bool is_at_exit; /* otherwise it is taken at the survey in which the part is largest */
} hpa_rss_metric;

/* False for any other name, and for NULL. */
bool hpa_find_rss_metric(const char *name, hpa_rss_metric *metric);

const char *hpa_rss_metric_name(hpa_pool *pool, hpa_rss_metric metric);
const char *hpa_rss_metric_title(hpa_pool *pool, hpa_rss_metric metric);

/* The survey that has the metric's value; of several processes, that of the largest. NULL if no
 * survey knows it. */
const hpa_survey *hpa_survey_for(const hpa_surveys *surveys, hpa_rss_metric metric);

/* If the name is that of such a metric, this gives the profile a column for it, or fails for lack
 * of a survey. The columns are made only on request, since a profile has room for few. */
void hpa_add_rss_column(hpa_pool *pool, hpa_profile *profile, const char *name);
