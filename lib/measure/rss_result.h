/* What the public calls on the resident set hand out. */
#pragma once

#include "measure/cutoff.h"
#include "measure/entry_parts.h"

enum { HPA_RSS_LISTS = HPA_RSS_UNTOUCHED + 1 };

typedef HPA_VEC(hpa_rss_site_entry) hpa_rss_sites;

struct hpa_rss_result {
    hpa_pool *pool;
    const hpa_selection *selection;
    const hpa_survey *survey; /* the chosen one; its rows name the selection's rows */
    const hpa_rss_survey *chosen;
    HPA_VEC(hpa_rss_survey) surveys;
    size_t other_processes;
    HPA_VEC(hpa_rss_part_entry) entries;
    hpa_rss_sites sites[HPA_RSS_LISTS];
    HPA_VEC(hpa_rss_holder) holders;
    hpa_findings advice;
    hpa_page_map map;
};
