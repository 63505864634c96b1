/* A finding, and what every file that looks for one needs. findings.c calls those files. */
#pragma once

#include "base/option_name.h"
#include "transform/selection.h"

typedef struct {
    const char *code;
    const char *message;     /* a sentence that holds its figure */
    const char *command;     /* the hpanalyze command that shows more, or NULL */
    hpa_named_option option; /* of that command */
    hpa_symbol_id symbol;    /* the site that it is about; the root if none */
    bool is_urgent;
} hpa_finding;
typedef HPA_VEC(hpa_finding) hpa_findings;

typedef struct {
    hpa_pool *pool;
    const hpa_selection *selection;
    const hpa_profile *profile;
    hpa_findings findings;
} hpa_finder;

HPA_PRINTF(3)
void hpa_add_finding(hpa_finder *finder, hpa_finding finding, const char *format, ...);

/* A focus on the symbol. None where that would not single it out. */
hpa_named_option hpa_focus_option(const hpa_finder *finder, hpa_symbol_id id);
