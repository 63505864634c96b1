/* The findings of the summary and of the report. */
#pragma once

#include "analysis/findings.h"
#include "api/sites.h"

struct hpa_findings_result {
    hpa_pool *pool;
    hpa_findings entries;
};

/* The result is in the pool of the sites. */
hpa_findings_result *hpa_list_findings(const hpa_sites_result *sites);

/* The option that goes with the finding's command. */
static inline hpa_named_option hpa_option_of_finding(const hpa_finding *finding)
{
    return (hpa_named_option){finding->option, finding->option_value};
}
