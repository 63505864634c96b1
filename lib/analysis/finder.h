/* What every file that looks for findings needs. findings.c calls those files. */
#pragma once

#include "base/option_name.h"
#include "measure/entry_parts.h"

typedef struct {
    hpa_pool *pool;
    const hpa_selection *selection;
    const hpa_profile *profile;
    hpa_findings findings;
} hpa_finder;

HPA_PRINTF(3)
void hpa_add_finding(hpa_finder *finder, hpa_finding finding, const char *format, ...);

/* Gives the finding's command a focus on the symbol, unless no pattern would single that out. */
hpa_finding hpa_focused_on(const hpa_finder *finder, hpa_symbol_id id, hpa_finding finding);
