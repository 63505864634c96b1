/* The columns of allocated and unfreed memory that bins, sites, leaks and the graph share. */
#pragma once

#include "measure/usage.h"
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
void hpa_add_class_fields(hpa_document *document, const hpa_profile *profile);
void hpa_add_class_legend(hpa_document *document, const hpa_selection *selection,
                          const char *shares_of);

/* "Allocated" for total-bytes; "Unfreed" or "In use" for end-bytes. */
const char *hpa_usage_title(const hpa_profile *profile, hpa_metric bytes);

/* "95,265 B in 50 blocks in all, 4,818 B in 12 blocks unfreed" */
const char *hpa_usage_text(const hpa_selection *selection);

/* What orders a table of usage and how long it is. */
typedef struct {
    hpa_measure_choice choice;
    hpa_row_limits limits;
    bool by_counts;
} hpa_usage_options;

/* The choice if a table of usage can be ordered by it, else the default. For a page, whose choice
 * is meant for its other parts. */
hpa_measure_choice hpa_usage_choice(hpa_measure_choice choice);

/* The chosen metric, else `usual`; in blocks if the options go by counts. */
hpa_metric hpa_usage_order(const hpa_input *input, const hpa_usage_options *options,
                           hpa_metric usual, const char *command);
