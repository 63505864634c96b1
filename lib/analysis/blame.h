/* Each function's memory, and that of its callers and callees. */
#pragma once

#include "measure/measure.h"

/* A block counts once for a function, and once for a call, however often they recur in its stack.
 */
typedef struct hpa_blame_result {
    const hpa_measure *measure; /* its pool holds the result */
    hpa_blame_entry *functions; /* by symbol; `function` is NULL in those that hold nothing */
    hpa_ids order; /* those that hold anything: the root, then the largest total first */
} hpa_blame;

hpa_blame hpa_blame_of(const hpa_measure *measure);

/* The same for at least one measure of one selection, in one pass over its stacks. */
void hpa_blame_each(const hpa_measure *const *measures, size_t count, hpa_blame *blames);
