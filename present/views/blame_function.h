/* Short tables about single functions, for `blame FILE FUNCTION` and for the browser. In both,
 * `diff` is NULL or a result of hpa_compare_measures, which adds a column for the change. */
#pragma once

#include "api/blame.h"
#include "api/diff.h"
#include "measure/cutoff.h"
#include "render/document.h"

/* The function, its callers, what it allocates itself, and its callees. `cutoff` applies to each of
 * the two lists. */
hpa_table *hpa_calls_table(hpa_pool *pool, const hpa_blame_result *blame,
                           const hpa_diff_result *diff, hpa_symbol_id function, hpa_cutoff cutoff);

/* The first `most` of the functions, each with its total and what it allocates itself. */
hpa_table *hpa_totals_table(hpa_pool *pool, const hpa_blame_result *blame,
                            const hpa_diff_result *diff, hpa_ranking functions, size_t most);

/* The change in a function's total, or in what it allocates itself. Absent if there is none. */
hpa_cell hpa_function_change_cell(const hpa_diff_result *diff, hpa_symbol_id function, bool is_own);
