/* The rows of a blame table, under one metric or several. Text, CSV, JSON and HTML all draw these.
 */
#pragma once

#include "api/blame.h"

enum { HPA_MOST_BLAME_COLUMNS = 8 };

typedef struct {
    hpa_symbol_id symbol;
    size_t folded; /* for a remainder, how many functions it stands for */
    double share;  /* the largest that it has of any column's total */
    hpa_amount amounts[HPA_MOST_BLAME_COLUMNS];
} hpa_blame_row;

typedef struct {
    hpa_pool *pool;
    const hpa_blame_result *const *columns;
    size_t column_count;
    const bool *has_entry; /* by symbol */
    bool names_any;        /* a caller or callee is named even if it has no entry */

    /* Reused by each call of hpa_blame_side_of. */
    HPA_VEC(hpa_blame_row) rows;
    uint32_t *row_of_symbol;
} hpa_blame_table;

/* The callers or the callees of one function. */
typedef struct {
    const hpa_blame_row *rows; /* the named ones, by their first column; then those in `rest` */
    size_t named, count;
    hpa_blame_row rest;
} hpa_blame_side;

/* As hpa_blame_find, but a function that holds nothing has an entry of zeros. */
const hpa_blame_entry *hpa_blamed(const hpa_blame_result *blame, hpa_symbol_id symbol);

static inline const hpa_call *const *hpa_calls_of(const hpa_blame_entry *entry, bool callers)
{
    return callers ? entry->callers : entry->callees;
}

static inline hpa_amount hpa_self_of(const hpa_blame_entry *entry)
{
    return (hpa_amount){entry->self, entry->self_blocks};
}

static inline hpa_amount hpa_total_of(const hpa_blame_entry *entry)
{
    return (hpa_amount){entry->total, entry->total_blocks};
}

/* Names at most `most`, those with the largest shares. It is valid until the next call. */
hpa_blame_side hpa_blame_side_of(hpa_blame_table *table, hpa_symbol_id symbol, bool callers,
                                 size_t most);

/* What the functions without an entry allocate themselves. */
hpa_blame_row hpa_blame_remainder(const hpa_blame_table *table);
