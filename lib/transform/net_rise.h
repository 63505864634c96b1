/* The surviving bytes of a span, where frees are not paired with their allocations: by how much
 * each stack rose. The frees at the exit do not count, since they would hide who kept memory. */
#pragma once

#include "model/timeline.h"

/* What was live before the frees at the exit. */
typedef struct {
    uint64_t time;
    uint64_t *bytes, *blocks; /* by record; `blocks` is NULL if they are not counted */
    uint64_t all_bytes;
} hpa_exit_heap;

/* NULL if the profile shows no frees at its exit. Call this before narrowing the profile. */
const hpa_exit_heap *hpa_exit_heap_of(hpa_pool *pool, const hpa_profile *profile);

/* By record, the first record that has the same frames. Threads that run the same code have one
 * each, and their rises and falls offset each other. */
hpa_stack_id *hpa_first_records_of_stacks(hpa_pool *pool, const hpa_profile *profile);

/* Turns the surviving bytes and blocks, which hold what was live at the span's start, into the rise
 * since then. `at_exit` is NULL unless the span reaches the frees at the exit. */
void hpa_take_net_rise(hpa_pool *pool, hpa_profile *profile, uint64_t from,
                       const hpa_exit_heap *at_exit);

/* Says in the profile's remark, and wherever the metric is named, that the exit was left out. */
void hpa_note_exit_left_out(hpa_profile *profile, const hpa_exit_heap *at_exit);
