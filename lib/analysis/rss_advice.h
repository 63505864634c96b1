/* What to do about each large part of the resident set, and what that would gain. */
#pragma once

#include "measure/rss_result.h"

/* The largest part comes first, and blocks that were never touched last. */
hpa_findings hpa_rss_advice(const hpa_rss_result *rss);
