/* What a budget on a part of the resident set is judged by. */
#pragma once

#include "analysis/bounds.h"
#include "model/rss_metric.h"

hpa_figure hpa_rss_figure(hpa_pool *pool, const hpa_part *part, hpa_rss_metric metric);
