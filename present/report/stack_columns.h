/* The columns of figures in a page's table of stacks, worked out one at a time. */
#pragma once

#include "report/analyses.h"
#include "report/stack_moments.h"

typedef enum {
    /* Of each breakdown. */
    HPA_VALUE_COLUMN,
    HPA_BLOCK_COLUMN,
    HPA_VARIANCE_COLUMN,
    /* Of each moment. What was allocated counts from the moment before. */
    HPA_LIVE_COLUMN,
    HPA_ALLOCATED_BYTES_COLUMN,
    HPA_ALLOCATED_BLOCKS_COLUMN,
    /* Once for sampled moments: the variance that each live byte adds. It does not add up. */
    HPA_BYTE_VARIANCE_COLUMN
} hpa_stack_column_kind;

typedef struct {
    hpa_stack_column_kind kind;
    size_t index;           /* of the breakdown or the moment */
    const uint64_t *values; /* by row of the selection */
    const uint64_t *before; /* of a live column: that of the moment before, or zeros. Else NULL */
} hpa_stack_column;

/* A column holds whole numbers, and a variance in blocks is often far below 1. So it is multiplied
 * by this. */
static inline double hpa_variance_scale(const hpa_measure *measure)
{
    return measure->dimension == HPA_IN_BLOCKS ? 65536 : 1;
}

typedef void hpa_column_visitor(void *context, const hpa_stack_column *column);

/* A column's values are valid only during its visit. */
void hpa_visit_stack_columns(hpa_pool *pool, const hpa_analyses *analyses,
                             const hpa_held_moments *moments, hpa_column_visitor *visit,
                             void *context);
