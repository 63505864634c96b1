/* What one process has mapped, sorted by address. The ranges do not overlap. */
#pragma once

#include "model/profile.h"

typedef struct {
    uint64_t start, end; /* `end` is not included */
    hpa_stack_id record;
    /* A fork numbers the parent's ranges, from 1, and the child's copies have the same numbers. */
    uint32_t shared_as;
    bool is_copy; /* another process mapped it, and it is for that one to unmap it */
} hpa_mapped_range;

/* A zeroed one is empty. Linux hands out falling addresses, so most new ranges go to the front. The
 * array therefore keeps room at both ends, and a change moves whichever side is shorter. */
typedef struct {
    hpa_mapped_range *items;
    size_t count, room_before, room_after;
} hpa_mapped_ranges;

/* The index of the first range that ends above `address`, or the count of ranges. */
size_t hpa_first_range_above(const hpa_mapped_ranges *ranges, uint64_t address);

/* `pool` owns `ranges`, none of which may overlap the new one. */
void hpa_insert_range(hpa_pool *pool, hpa_mapped_ranges *ranges, hpa_mapped_range range);

void hpa_remove_ranges(hpa_mapped_ranges *ranges, size_t first, size_t count);

/* Removes what the lowest range that overlaps `start` to `end` has in common with it, and copies
 * that to `part`. Returns false if nothing is mapped there any more. */
bool hpa_cut_range(hpa_pool *pool, hpa_mapped_ranges *ranges, uint64_t start, uint64_t end,
                   hpa_mapped_range *part);
