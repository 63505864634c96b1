/* The columns of allocated and unfreed memory that bins, sites, leaks and the graph share. */
#pragma once

#include "analysis/usage.h"
#include "views/parts.h"

/* The figure under its metric's name; absent if the profile lacks it. NULL `title`: programs only.
 */
void hpa_add_usage_cell(hpa_table *table, const hpa_selection *selection, hpa_usage usage,
                        hpa_metric metric, const char *title);

/* Its share of `whole`, with mprof's two decimals. */
void hpa_add_usage_share(hpa_table *table, const hpa_selection *selection, hpa_usage usage,
                         hpa_usage whole, hpa_metric metric);

/* For people, the four classes as whole percentages of `whole`. For programs, their figures. */
void hpa_add_class_shares(hpa_table *table, const hpa_selection *selection,
                          const hpa_classed *usage, hpa_usage whole, hpa_metric metric);
void hpa_add_class_data(hpa_table *table, const hpa_selection *selection, const hpa_classed *usage);

/* The totals and the bounds of the classes, as fields and as a legend. */
void hpa_add_usage_fields(hpa_document *document, const hpa_selection *selection);
void hpa_add_class_legend(hpa_document *document, const hpa_selection *selection,
                          const char *shares_of);

/* "95,265 B in 50 blocks in all, 4,818 B in 12 blocks unfreed" */
const char *hpa_usage_text(const hpa_selection *selection);

/* Of a table of usage: --metric if given, else allocated or unfreed, in bytes or with --counts. */
hpa_metric hpa_usage_order(const hpa_scene *scene, hpa_metric usual, const char *command);
