/* The findings of the summary and of the report. */
#pragma once

#include "base/option_name.h"
#include "measure/entry_parts.h"

struct hpa_findings_result {
    hpa_pool *pool;
    hpa_findings entries;
};

/* `sites` are those of the measure, whose pool holds the result. */
hpa_findings_result *hpa_list_findings(const hpa_measure *measure, const hpa_ranking *sites);

/* The option that goes with the finding's command. */
static inline hpa_named_option hpa_option_of_finding(const hpa_finding *finding)
{
    return (hpa_named_option){finding->option, finding->option_value};
}
