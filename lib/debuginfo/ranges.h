/* Ranges of addresses, which may overlap, and the search for one that holds an address. */
#pragma once

#include "base/vec.h"

typedef struct {
    uint64_t start, end; /* `end` is not included */
    uint32_t id;
    uint64_t reach; /* once sorted: the highest end of this range and those before it */
} hpa_address_range;
typedef HPA_VEC(hpa_address_range) hpa_address_ranges;

void hpa_sort_ranges(hpa_address_ranges *ranges);

/* The id of the range that starts last of those that hold the address, or HPA_NONE. Of several
 * that start there, the lowest id. */
uint32_t hpa_range_at(const hpa_address_ranges *ranges, uint64_t address);
