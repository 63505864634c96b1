/* Events that are fed to a trace, and the figures that they must give. */
#include "model/trace.h"

#include "generate.h"
#include "model/column.h"
#include "model/invariants.h"
#include "model/labels.h"
#include "model/replay_state.h"
#include "transform/span.h"

enum { A, B, C }; /* the stacks */

typedef struct {
    hpa_pool *pool;
    hpa_profile *profile;
    hpa_replay *replay;
    hpa_trace *trace;
    HPA_VEC(hpa_event) heard;
} recording;

static bool hear(const hpa_profile *profile, const hpa_event *event, void *context)
{
    (void)profile;
    recording *self = context;
    HPA_PUSH(self->pool, self->heard, *event);
    return true;
}

static recording *start(hpa_pool *pool)
{
    recording *self = HPA_NEW(pool, recording, 1);
    *self = (recording){.pool = pool, .profile = profile_from(pool, "a 0\nb 0\nc 0\n")};
    hpa_drop_metrics(self->profile, ~0U);
    hpa_set_property(self->profile, HPA_PROPERTY_TIME_UNIT, "ms");
    self->replay = hpa_replay_new(pool, self->profile, (hpa_listener){hear, self}, NULL, 0);
    self->replay->times_each_event = true;
    self->replay->log = hpa_event_log_new(self->profile->pool);
    self->trace = hpa_trace_new(self->replay);
    hpa_replay_tick(self->replay, 0);
    return self;
}

static hpa_event_outcome feed(recording *self, uint32_t process, hpa_event_kind kind,
                              uint64_t address, uint64_t bytes, hpa_stack_id stack)
{
    return hpa_trace_feed(self->trace, &(hpa_event){.kind = kind,
                                                    .stack = stack,
                                                    .bytes = bytes,
                                                    .address = address,
                                                    .process = process,
                                                    .has_address = true});
}

static hpa_profile *finish(recording *self)
{
    hpa_replay_tick(self->replay, 100);
    hpa_trace_finish(self->trace);
    hpa_profile_finish(self->profile);
    return self->profile;
}

/* The values of the three stacks, as "A B C". */
static const char *column(hpa_pool *pool, const hpa_profile *profile, const char *name)
{
    const uint64_t *values = profile->columns[hpa_find_column(profile, hpa_text_of(name))];
    return hpa_format(pool, "%" PRIu64 " %" PRIu64 " %" PRIu64, values[A], values[B], values[C]);
}

POOL_TEST(trace, a_free_gets_the_stack_size_and_lifetime_of_its_block)
{
    recording *self = start(pool);
    hpa_event event = {.kind = HPA_ALLOCATED,
                       .stack = B,
                       .bytes = 40,
                       .address = 0x10,
                       .time = 3,
                       .has_address = true,
                       .has_time = true};
    hpa_trace_feed(self->trace, &event);
    feed(self, 0, HPA_ALLOCATED, 0x50, 7, A);
    event = (hpa_event){.kind = HPA_FREED,
                        .address = 0x10,
                        .time = 11,
                        .thread = 5,
                        .has_time = true,
                        .has_thread = true};
    hpa_trace_feed(self->trace, &event);
    event = HPA_LAST(self->heard);
    cr_assert(event.stack == B && event.bytes == 40 && event.thread == 5 && event.has_address);
    cr_assert(event.has_lifetime && event.lifetime == 8);
    cr_assert_eq(feed(self, 0, HPA_FREED, 0x10, 0, 0), HPA_BLOCK_NOT_LIVE);
    cr_assert_eq(self->heard.count, 3);

    cr_assert(hpa_trace_walk_blocks(self->trace, 0, (hpa_listener){hear, self}));
    cr_assert(self->heard.count == 4 && HPA_LAST(self->heard).address == 0x50);
    cr_assert_str_eq(column(pool, finish(self), "lifetime"), "97 8 0");
    cr_assert(hpa_is_trace(through_format(pool, self->profile, "hpz", NULL)));
}

POOL_TEST(trace, a_block_that_replaces_an_older_one_survives_the_span)
{
    recording *self = start(pool);
    feed(self, 0, HPA_ALLOCATED, 0x10, 64, A);
    hpa_replay_tick(self->replay, 50);
    feed(self, 0, HPA_FREED, 0x10, 0, 0);
    feed(self, 0, HPA_ALLOCATED, 0x10, 64, A);
    hpa_span span = {.from = {.amount = 0.05, .unit = HPA_SECONDS},
                     .to = {.amount = 0.1, .unit = HPA_SECONDS},
                     .text = "50ms..100ms"};
    hpa_narrow_to_span(pool, finish(self), span);
    cr_assert_str_eq(column(pool, self->profile, "surviving-bytes"), "64 0 0");
}

POOL_TEST(trace, mappings_are_unmapped_in_part_and_stay_apart_from_the_heap)
{
    recording *self = start(pool);
    feed(self, 0, HPA_MAPPED, 1000, 1000, A);
    feed(self, 0, HPA_MAPPED, 2000, 500, B);
    feed(self, 0, HPA_UNMAPPED, 1200, 100, 0); /* a hole in A */
    feed(self, 0, HPA_UNMAPPED, 1900, 300, 0); /* the end of A and the start of B */
    hpa_event last = HPA_LAST(self->heard);
    cr_assert(last.kind == HPA_UNMAPPED && last.stack == B && last.address == 2000
              && last.bytes == 200);
    feed(self, 0, HPA_MAPPED, 900, 350, C); /* over the first piece of A */
    feed(self, 0, HPA_UNMAPPED, 5000, 100, 0);
    const hpa_profile *profile = through_format(pool, finish(self), "hpz", NULL);
    cr_assert_str_eq(column(pool, profile, "peak-mapped-bytes"), "1000 500 0");
    cr_assert_str_eq(column(pool, profile, "end-mapped-bytes"), "600 300 350");
    cr_assert_str_eq(column(pool, profile, "total-mapped-bytes"), "1000 500 350");
    cr_assert_str_eq(column(pool, profile, "total-bytes"), "0 0 0");
}

POOL_TEST(trace, the_peak_is_the_most_that_processes_held_at_one_time)
{
    recording *self = start(pool);
    for (uint32_t process = 1; process <= 3; process++)
        hpa_trace_start_process(self->trace, process, 0, "test");
    feed(self, 1, HPA_ALLOCATED, 0x10, 100, A);
    feed(self, 1, HPA_MAPPED, 4096, 4096, A);
    feed(self, 2, HPA_ALLOCATED, 0x10, 30, B);
    hpa_trace_end_process(self->trace, 1);
    feed(self, 3, HPA_ALLOCATED, 0x10, 90, C);
    feed(self, 3, HPA_MAPPED, 4096, 4096, C);
    const hpa_profile *profile = finish(self);
    cr_assert_str_eq(column(pool, profile, "peak-bytes"), "100 30 0");
    cr_assert_str_eq(column(pool, profile, "end-bytes"), "100 30 90");
    cr_assert_str_eq(column(pool, profile, "temporary-blocks"), "0 0 0");
    cr_assert_str_eq(column(pool, profile, "peak-mapped-bytes"), "4096 0 0");
    cr_assert_str_eq(column(pool, profile, "end-mapped-bytes"), "4096 0 4096");
}

POOL_TEST(trace, a_daemon_keeps_what_it_inherited_and_has_not_freed)
{
    recording *self = start(pool);
    hpa_trace_start_process(self->trace, 1, 0, "server");
    feed(self, 1, HPA_ALLOCATED, 0x10, 100, A);
    feed(self, 1, HPA_ALLOCATED, 0x20, 5, B);
    hpa_trace_start_process(self->trace, 2, 1, "server");
    feed(self, 1, HPA_ALLOCATED, 0x30, 2, B);
    cr_assert_eq(feed(self, 2, HPA_FREED, 0x20, 0, 0), HPA_BLOCK_NOT_LIVE);
    hpa_trace_end_process(self->trace, 1);
    feed(self, 2, HPA_ALLOCATED, 0x40, 50, C);
    cr_assert_eq(feed(self, 2, HPA_FREED, 0x10, 0, 0), HPA_EVENT_COUNTED);
    const hpa_profile *profile = finish(self);
    cr_assert_str_eq(column(pool, profile, "peak-bytes"), "100 0 50");
    cr_assert_str_eq(column(pool, profile, "end-bytes"), "0 7 50");
}

POOL_TEST(trace, a_block_stays_live_until_the_last_child_has_given_up_its_copy)
{
    recording *self = start(pool);
    hpa_trace_start_process(self->trace, 1, 0, "server");
    feed(self, 1, HPA_ALLOCATED, 0x10, 100, A);
    hpa_trace_start_process(self->trace, 2, 1, "server");
    hpa_trace_start_process(self->trace, 3, 1, "server");
    feed(self, 1, HPA_FREED, 0x10, 0, 0);
    hpa_trace_start_process(self->trace, 4, 1, "server"); /* too late to get a copy */
    feed(self, 3, HPA_FREED, 0x10, 0, 0);
    feed(self, 1, HPA_ALLOCATED, 0x10, 50, B);
    hpa_trace_end_process(self->trace, 2);
    feed(self, 1, HPA_ALLOCATED, 0x20, 99, C);
    const hpa_profile *profile = finish(self);
    cr_assert_str_eq(column(pool, profile, "peak-bytes"), "100 50 0");
    cr_assert_str_eq(column(pool, profile, "end-bytes"), "0 50 99");
}

enum { PROCESSES = 12, ADDRESSES = 6, STEPS = 300 };

/* Which block each process has at each address. A block is named by its size, which is unique. */
typedef uint64_t address_spaces[PROCESSES][ADDRESSES];

static uint64_t bytes_held_by_anyone(address_spaces held)
{
    bool is_counted[STEPS + 1] = {0};
    uint64_t sum = 0;
    for (size_t process = 0; process < PROCESSES; process++)
        for (size_t address = 0; address < ADDRESSES; address++) {
            uint64_t size = held[process][address];
            sum += is_counted[size] ? 0 : size;
            is_counted[size] = true;
        }
    return sum;
}

POOL_TEST(trace, a_server_and_its_forked_workers_hold_each_block_once)
{
    for (uint64_t round = 1, seed = 1; round <= 200; seed = ++round) {
        recording *self = start(pool);
        address_spaces held = {{0}};
        bool is_running[PROCESSES] = {false, true};
        uint32_t started = 1;
        hpa_trace_start_process(self->trace, 1, 0, "server");
        for (uint64_t step = 1; step <= STEPS; step++) {
            uint32_t process = (uint32_t)random_below(&seed, started + 1);
            process = is_running[process] ? process : 1;
            uint64_t address = random_below(&seed, ADDRESSES), choice = random_below(&seed, 12);
            uint64_t *block = &held[process][address];
            if (!choice && process == 1 && started + 1 < PROCESSES) {
                hpa_trace_start_process(self->trace, ++started, 1, "server");
                memcpy(held[started], held[1], sizeof held[1]);
                is_running[started] = true;
            } else if (!choice && process != 1) {
                hpa_trace_end_process(self->trace, process);
                memset(held[process], 0, sizeof held[process]);
                is_running[process] = false;
            } else {
                *block = *block ? 0 : step;
                feed(self, process, *block ? HPA_ALLOCATED : HPA_FREED, 16 + address, *block, A);
            }
            cr_assert_eq(self->replay->live_bytes, bytes_held_by_anyone(held),
                         "round %" PRIu64 ", step %" PRIu64, round, step);
        }
    }
}

/* Here an address is a page, and the pages of one mapping are named by the step that mapped them.
 */
static uint64_t pages_held_by_anyone(address_spaces held)
{
    bool is_counted[STEPS + 1][ADDRESSES] = {{0}};
    uint64_t pages = 0;
    for (size_t process = 0; process < PROCESSES; process++)
        for (size_t page = 0; page < ADDRESSES; page++) {
            uint64_t mapping = held[process][page];
            pages += mapping && !is_counted[mapping][page];
            is_counted[mapping][page] = true;
        }
    return pages;
}

POOL_TEST(trace, a_family_of_processes_holds_each_mapped_page_once)
{
    for (uint64_t round = 1, seed = 1; round <= 500; seed = ++round) {
        recording *self = start(pool);
        address_spaces held = {{0}};
        bool is_running[PROCESSES] = {false, true};
        uint32_t started = 1;
        uint64_t peak = 0;
        hpa_trace_start_process(self->trace, 1, 0, "server");
        for (uint64_t step = 1; step <= HPA_MIN(round, (uint64_t)STEPS); step++) {
            uint32_t process = 1 + (uint32_t)random_below(&seed, started);
            uint64_t first = random_below(&seed, ADDRESSES), choice = random_below(&seed, 8),
                     pages = 1 + random_below(&seed, ADDRESSES - first);
            if (!is_running[process])
                continue;
            if (choice < 2 && started + 1 < PROCESSES) {
                hpa_trace_start_process(self->trace, ++started, process, "server");
                memcpy(held[started], held[process], sizeof held[process]);
                is_running[started] = true;
            } else if (choice == 2) {
                hpa_trace_drop_copies(self->trace, process);
                hpa_trace_end_process(self->trace, process);
                memset(held[process], 0, sizeof held[process]);
                is_running[process] = false;
            } else {
                feed(self, process, choice % 2 ? HPA_MAPPED : HPA_UNMAPPED, first, pages, A);
                for (uint64_t page = first; page < first + pages; page++)
                    held[process][page] = choice % 2 ? step : 0;
            }
            peak = HPA_MAX(peak, pages_held_by_anyone(held));
        }
        hpa_trace_watch_mappings(self->trace);
        cr_assert_str_eq(column(pool, finish(self), "peak-mapped-bytes"),
                         hpa_format(pool, "%" PRIu64 " 0 0", peak), "round %" PRIu64, round);
    }
}

POOL_TEST(trace, a_mapping_is_left_at_the_end_unless_its_owner_unmaps_it)
{
    recording *self = start(pool);
    hpa_trace_start_process(self->trace, 1, 0, "server");
    feed(self, 1, HPA_MAPPED, 1000, 100, A);
    feed(self, 1, HPA_MAPPED, 2000, 30, B);
    feed(self, 1, HPA_MAPPED, 3000, 7, C);
    hpa_trace_start_process(self->trace, 2, 1, "server");
    feed(self, 1, HPA_UNMAPPED, 1000, 100, 0);
    hpa_trace_end_process(self->trace, 1);
    feed(self, 2, HPA_UNMAPPED, 2000, 10, 0); /* the daemon owns what its parent left */
    hpa_trace_drop_copies(self->trace, 2);
    cr_assert_str_eq(column(pool, finish(self), "end-mapped-bytes"), "0 20 7");
}

POOL_TEST(trace, a_daemon_that_forks_twice_keeps_what_it_inherited)
{
    recording *self = start(pool);
    hpa_trace_start_process(self->trace, 1, 0, "server");
    feed(self, 1, HPA_ALLOCATED, 0x10, 100, A);
    hpa_trace_start_process(self->trace, 2, 1, "server");
    hpa_trace_start_process(self->trace, 3, 2, "server");
    hpa_trace_drop_copies(self->trace, 1);
    hpa_trace_drop_copies(self->trace, 2);
    hpa_trace_end_process(self->trace, 1);
    hpa_trace_end_process(self->trace, 2);
    cr_assert_eq(feed(self, 3, HPA_FREED, 0x10, 0, 0), HPA_EVENT_COUNTED);
    cr_assert_str_eq(column(pool, finish(self), "end-bytes"), "0 0 0");
}

POOL_TEST(trace, labels_name_the_thread_process_and_program)
{
    recording *self = start(pool);
    hpa_trace_start_process(self->trace, 4, 0, "make");
    hpa_label expected[] = {{"thread", "9"}, {"process", "4"}, {"program", "make"}};
    cr_assert_eq(
        hpa_trace_labels(self->trace, &(hpa_event){.process = 4, .thread = 9, .has_thread = true}),
        hpa_intern_labels(self->profile, expected, 3));
    cr_assert_eq(hpa_trace_labels(self->trace, &(hpa_event){0}), 0);
}
