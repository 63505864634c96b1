/* A site's line, callers and type as cells. If none has more than half of the figure, JSON says how
 * many share it. */
#pragma once

#include "measure/callers.h"
#include "views/parts.h"

/* The columns file, line, module and lines; "Where" is the last. */
void hpa_add_line_cells(hpa_table *table, const hpa_site_cause *cause);

/* `text` names the callers. A page links them instead, and has their whole stack. */
hpa_cell hpa_callers_cell(hpa_pool *pool, hpa_callers callers, const char *text);
hpa_cell hpa_called_from_cell(hpa_pool *pool, const hpa_site_cause *cause);

/* The columns called-from and callers. */
void hpa_add_caller_cells(hpa_table *table, const hpa_site_cause *cause, const char *title);

/* The columns main-type and types. */
void hpa_add_type_cells(hpa_table *table, const hpa_site_cause *cause);

void hpa_add_spread_cell(hpa_table *table, const char *key, size_t count);

/* For programs, the site that a headline names: site, file, line, module, caller and the counts. */
void hpa_add_cause_fields(hpa_table *table, const char *site, const hpa_site_cause *cause);
