#include "debuginfo/ranges.h"

/* The search goes backward, so the lowest id comes last. */
static int by_start(const void *left, const void *right)
{
    const hpa_address_range *a = left, *b = right;
    if (a->start != b->start)
        return HPA_ORDER(a->start, b->start);
    return a->id != b->id ? HPA_ORDER(b->id, a->id) : HPA_ORDER(a->end, b->end);
}

void hpa_sort_ranges(hpa_address_ranges *ranges)
{
    HPA_SORT(*ranges, by_start);
    uint64_t reach = 0;
    HPA_EACH (range, *ranges)
        range->reach = reach = HPA_MAX(reach, range->end);
}

uint32_t hpa_range_at(const hpa_address_ranges *ranges, uint64_t address)
{
    size_t low = 0, high = ranges->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (ranges->items[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    while (low-- > 0 && ranges->items[low].reach > address)
        if (ranges->items[low].end > address)
            return ranges->items[low].id;
    return HPA_NONE;
}
