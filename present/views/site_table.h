/* The largest sites, with their places and callers. */
#pragma once

#include "api/sites.h"
#include "views/parts.h"

hpa_table *hpa_listed_sites_table(hpa_pool *pool, const hpa_sites_result *sites);

/* The same for sites that are not listed yet. */
hpa_table *hpa_site_table(const hpa_input *input, const hpa_measure *measure,
                          const hpa_sites *sites, hpa_row_limits limits);

/* The columns that say which site a row is about: its name, place, containers and callers. With a
 * `folded` count the row is the remainder. */
void hpa_add_site_entry_cells(hpa_table *table, const hpa_selection *selection,
                              const hpa_function *function, const hpa_site_cause *cause,
                              size_t folded);
void hpa_add_site_cells(hpa_table *table, const hpa_selection *selection, const hpa_site *site,
                        size_t folded);

/* A name needs its arguments only where this table has its namesake too. */
void hpa_shorten_lone_names(hpa_table *table, const hpa_selection *selection);
