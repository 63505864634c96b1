#include "model/event_log.h"

#include "model/timeline.h"
#include "support.h"

POOL_TEST(event_log, finds_a_peak_that_lies_beyond_its_buffer)
{
    enum { PAIRS = 200000 };
    hpa_event_log *log = hpa_event_log_new(pool);
    hpa_log_kind(log, 0, 10);
    hpa_log_kind(log, 1, 7);
    hpa_log_kind(log, 2, 1000);
    hpa_log_event(log, 2, false);
    for (int pair = 0; pair < PAIRS; pair++) {
        hpa_log_event(log, 0, false);
        if (pair == PAIRS / 2)
            hpa_log_event(log, 1, false);
        hpa_log_tick(log, (uint64_t)pair << 20);
        hpa_log_event(log, 0, true);
        if (pair == PAIRS / 2)
            hpa_log_event(log, 1, true);
    }
    hpa_high_point peak = *hpa_high_points(pool, log, (uint32_t[]){0, 0, HPA_NONE}, 1);
    cr_assert_eq(peak.bytes, 17);
    cr_assert_eq(peak.blocks, 2);
    hpa_snapshot heap = hpa_heap_after(pool, log, 3, peak.events);
    cr_assert_eq(heap.heap, 1017);
    cr_assert_eq(heap.time, (uint64_t)(PAIRS / 2) << 20);
}
