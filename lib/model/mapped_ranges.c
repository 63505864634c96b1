#include "model/mapped_ranges.h"

size_t hpa_first_range_above(const hpa_mapped_ranges *ranges, uint64_t address)
{
    size_t low = 0, high = ranges->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (ranges->items[middle].end > address)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/* Moves the ranges to the middle of an array of about twice their number. */
static void make_room(hpa_pool *pool, hpa_mapped_ranges *ranges)
{
    size_t room = ranges->count / 2 + 4;
    hpa_mapped_range *array = hpa_resize(pool, NULL, ranges->count + 2 * room, sizeof *array);
    if (ranges->items) {
        memcpy(array + room, ranges->items, ranges->count * sizeof *array);
        hpa_release(ranges->items - ranges->room_before);
    }
    *ranges = (hpa_mapped_ranges){array + room, ranges->count, room, room};
}

void hpa_insert_range(hpa_pool *pool, hpa_mapped_ranges *ranges, hpa_mapped_range range)
{
    size_t before = hpa_first_range_above(ranges, range.start), after = ranges->count - before;
    if (!(before < after ? ranges->room_before : ranges->room_after))
        make_room(pool, ranges);
    if (before < after) {
        memmove(ranges->items - 1, ranges->items, before * sizeof range);
        ranges->items--;
        ranges->room_before--;
    } else {
        memmove(ranges->items + before + 1, ranges->items + before, after * sizeof range);
        ranges->room_after--;
    }
    ranges->items[before] = range;
    ranges->count++;
}

void hpa_remove_ranges(hpa_mapped_ranges *ranges, size_t first, size_t count)
{
    hpa_mapped_range *items = ranges->items;
    size_t after = ranges->count - first - count;
    if (first < after) {
        memmove(items + count, items, first * sizeof *items);
        ranges->items += count;
        ranges->room_before += count;
    } else {
        memmove(items + first, items + first + count, after * sizeof *items);
        ranges->room_after += count;
    }
    ranges->count -= count;
}

bool hpa_cut_range(hpa_pool *pool, hpa_mapped_ranges *ranges, uint64_t start, uint64_t end,
                   hpa_mapped_range *part)
{
    size_t index = hpa_first_range_above(ranges, start);
    if (start == end || index == ranges->count || ranges->items[index].start >= end)
        return false;
    hpa_mapped_range *range = &ranges->items[index], back = *range;
    *part = *range;
    part->start = HPA_MAX(range->start, start);
    part->end = HPA_MIN(range->end, end);
    back.start = part->end;
    if (range->start < start) {
        range->end = start;
        if (back.start < back.end)
            hpa_insert_range(pool, ranges, back);
    } else if (back.start < back.end) {
        *range = back;
    } else {
        hpa_remove_ranges(ranges, index, 1);
    }
    return true;
}
