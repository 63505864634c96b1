/* Each function's memory, and that of its callers and callees. */
#pragma once

#include "measure/measure.h"

typedef struct {
    uint64_t value, blocks;
} hpa_amount;

typedef struct {
    hpa_symbol_id symbol;
    hpa_amount amount;
} hpa_neighbour;

typedef struct {
    const hpa_neighbour *items; /* largest first */
    size_t count;
} hpa_neighbours;

/* A block counts once for a function, and once for an edge, however often they recur in its stack.
 */
typedef struct {
    hpa_amount self, total;
    hpa_neighbours ancestors, descendants;
} hpa_blamed;

typedef struct {
    const hpa_measure *measure;
    hpa_blamed *functions; /* by symbol; the root is the ancestor of every outermost frame */
    hpa_ids order;         /* those that hold anything: the root, then the largest total first */
} hpa_blame;

hpa_blame hpa_blame_of(const hpa_measure *measure);

/* Sorts `order` by the shown name instead, with the root still first. */
void hpa_sort_blame_by_name(hpa_blame *blame);
