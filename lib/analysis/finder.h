/* A finding, and what every file that looks for one needs. findings.c calls those files. */
#pragma once

#include "base/option_name.h"
#include "transform/selection.h"

/* Where a reader can check a finding's figure. A zeroed one is the row of the finding's symbol in
 * the view of its command. */
typedef struct {
    enum {
        HPA_IN_COMMAND,
        HPA_IN_TREE,     /* `subject` is a site, or the root for the sum */
        HPA_IN_SITES,    /* `subject` is a site */
        HPA_IN_SIZES,    /* `subject` is a size */
        HPA_IN_SNAPSHOTS /* `subject` is a snapshot's number */
    } kind;
    uint64_t subject;
    const char *metric; /* NULL for that of the measure that the findings are of */

    /* For a tree of only some stacks: by row of the selection, and what they are, as "Never read".
     */
    const bool *rows;
    const char *title;
} hpa_finding_link;

typedef struct {
    const char *code;
    const char *message;     /* a sentence that holds its figure */
    const char *command;     /* the hpanalyze command that shows more, or NULL */
    hpa_named_option option; /* of that command */
    hpa_symbol_id symbol;    /* the site that it is about; the root if none */
    bool is_urgent;
    hpa_finding_link evidence;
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
