/* Why the process is larger than its heap. */
#pragma once

#include "views/parts.h"

hpa_document *hpa_rss_view(const hpa_input *input, const hpa_rss_result *rss);

/* The parts over time, as layers. */
hpa_chart hpa_rss_chart(const hpa_input *input, const hpa_rss_result *rss);

/* "RSS 198 MiB at 1.02 s, with 2.04 MiB live on the heap". */
const char *hpa_rss_headline(const hpa_input *input, const hpa_rss_result *rss);
