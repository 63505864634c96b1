/* Findings, as blocks of a document and as data. */
#pragma once

#include "api/findings.h"
#include "views/parts.h"

/* The command that shows more of a finding, limited so that it prints at most two screens. NULL if
 * there is none. */
const char *hpa_command_of_finding(const hpa_input *input, const hpa_finding *finding);

/* Adds the first `most` findings to the document, and says how many more there are. Returns all of
 * them as a table for JSON. */
hpa_table *hpa_add_findings(hpa_document *document, const hpa_input *input, hpa_findings findings,
                            size_t most);
