/* The findings of the summary and of the report. */
#pragma once

#include "api/sites.h"
#include "base/option_name.h"
#include "measure/entry_parts.h"

struct hpa_findings_result {
    hpa_pool *pool;
    hpa_findings entries;
    bool is_nameless; /* most sites have no name, and the entries say how to get names */
};

/* `sites` are those of the measure, whose pool holds the result. */
hpa_findings_result *hpa_list_findings(const hpa_measure *measure, const hpa_ranking *sites);

/* The same measure by module, which says more than addresses do where the sites have no names. */
hpa_sites_result *hpa_list_modules(const hpa_measure *measure);

/* The option that goes with the finding's command. */
static inline hpa_named_option hpa_option_of_finding(const hpa_finding *finding)
{
    return (hpa_named_option){finding->option, finding->option_value};
}
