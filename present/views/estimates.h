/* How views mark figures that are estimated from samples, and show their uncertainty. */
#pragma once

#include "measure/uncertainty.h"
#include "render/document.h"

#define HPA_ESTIMATED "estimated from samples"

/* Whether any column is an estimate. */
bool hpa_is_sampled(const hpa_profile *profile);

/* Marks the title, JSON and CSV of a document that shows figures of a sampled profile. Does
 * nothing for an exact profile, or for a document that is marked. */
void hpa_mark_estimates(hpa_document *document, const hpa_profile *profile);

/* The 95% margin: "±4%" for people, and in the figure's own unit for programs. */
hpa_cell hpa_plus_minus_cell(hpa_pool *pool, uint64_t value, double margin);

/* Adds the column only to a table of a sampled profile. Without a title it is for programs. */
void hpa_add_plus_minus_cell(hpa_table *table, const hpa_profile *profile, const char *key,
                             const char *title, uint64_t value, double margin);

/* The same two from a variance. */
static inline hpa_cell hpa_margin_cell(hpa_pool *pool, uint64_t value, double variance)
{
    return hpa_plus_minus_cell(pool, value, hpa_margin(variance));
}

static inline void hpa_add_margin_cell(hpa_table *table, const hpa_profile *profile,
                                       const char *key, const char *title, uint64_t value,
                                       double variance)
{
    hpa_add_plus_minus_cell(table, profile, key, title, value, hpa_margin(variance));
}
