/* The largest sites, with their places and callers. */
#pragma once

#include "api/sites.h"
#include "views/parts.h"

hpa_table *hpa_listed_sites_table(hpa_pool *pool, const hpa_sites_result *sites);

/* The columns that say which site a row is about: its name, place, containers and callers. */
void hpa_add_site_cells(hpa_table *table, const hpa_selection *selection,
                        const hpa_site_entry *site);

/* A name needs its arguments only where this table has its namesake too. */
void hpa_shorten_lone_names(hpa_table *table, const hpa_selection *selection);
