/* Short tables about single functions, for `blame FILE FUNCTION` and for the browser. */
#pragma once

#include "api/blame.h"
#include "measure/cutoff.h"
#include "render/document.h"

/* Gives the change in a function's total, or in what it allocates itself. A table without a column
 * for that gets NULL. */
typedef struct {
    hpa_cell (*cell_of)(const void *context, hpa_symbol_id function, bool is_own);
    const void *context;
} hpa_change_column;

/* The function, its callers, what it allocates itself, and its callees. `cutoff` applies to each of
 * the two lists. */
hpa_table *hpa_calls_table(hpa_pool *pool, const hpa_blame_result *blame,
                           const hpa_change_column *changes, hpa_symbol_id function,
                           hpa_cutoff cutoff);

/* The first `most` of the functions, each with its total and what it allocates itself. */
hpa_table *hpa_totals_table(hpa_pool *pool, const hpa_blame_result *blame,
                            const hpa_change_column *changes, hpa_ranking functions, size_t most);
