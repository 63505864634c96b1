/* The outermost symbols of every row, level by level. A top-down tree reads one level of many rows
 * at a time, which in the stacks themselves is a cache miss for each. This copy pays where several
 * trees of one selection share it, as a report's flame graphs do. */
#pragma once

#include "transform/selection.h"

typedef struct hpa_outer_symbols hpa_outer_symbols;

/* A level is copied when it is first asked for. */
hpa_outer_symbols *hpa_outer_symbols_new(hpa_pool *pool, const hpa_selection *selection);

/* By row: the symbol at `index`, counted from the outermost caller as in a top-down tree, or the
 * root past the end of the stack. NULL for a level that is too deep to be kept. */
const hpa_symbol_id *hpa_outer_symbols_at(hpa_outer_symbols *symbols, uint32_t index);
