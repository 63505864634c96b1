/* A site's line, callers and type as cells. If none has more than half of the figure, JSON says how
 * many share it. */
#pragma once

#include "analysis/cause.h"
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

/* These calls also take an hpa_cause, for the views that still hold one. */
#ifndef HPA_DEFINES_CAUSE_CELLS
#define hpa_add_line_cells(table, cause) hpa_add_line_cells(table, HPA_PUBLIC((table)->pool, cause))
#define hpa_add_caller_cells(table, cause, title)                                                  \
    hpa_add_caller_cells(table, HPA_PUBLIC((table)->pool, cause), title)
#define hpa_add_cause_fields(table, site, cause)                                                   \
    hpa_add_cause_fields(table, site, HPA_PUBLIC((table)->pool, cause))
#define hpa_add_type_cells(table, cause) hpa_add_type_cells(table, HPA_PUBLIC((table)->pool, cause))
#define hpa_called_from_cell(pool, cause) hpa_called_from_cell(pool, HPA_PUBLIC(pool, cause))
#endif
