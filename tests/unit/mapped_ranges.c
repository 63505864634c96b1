#include "model/mapped_ranges.h"

#include "support.h"

POOL_TEST(mapped_ranges, stay_sorted_whichever_end_changes)
{
    enum { PAGES = 200, STEPS = 5000 };
    hpa_mapped_ranges ranges = {0};
    bool is_mapped[PAGES] = {false};
    uint64_t seed = 0;
    for (uint64_t step = 0; step < STEPS; step++) {
        /* The first steps go down, as Linux does. */
        uint64_t page = step < PAGES ? PAGES - 1 - step : random_below(&seed, PAGES);
        if (is_mapped[page])
            hpa_remove_ranges(&ranges, hpa_first_range_above(&ranges, page), 1);
        else
            hpa_insert_range(pool, &ranges, (hpa_mapped_range){.start = page, .end = page + 1});
        is_mapped[page] = !is_mapped[page];

        size_t count = 0, in_place = 0;
        for (page = 0; page < PAGES; page++)
            if (is_mapped[page] && count++ < ranges.count)
                in_place += ranges.items[count - 1].start == page;
        cr_assert(count == ranges.count && in_place == count, "after step %" PRIu64, step);
    }
}
