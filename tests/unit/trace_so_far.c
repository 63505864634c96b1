/* A trace hands out a whole profile and then goes on, as a long recording needs. */
#include "model/invariants.h"
#include "model/trace.h"

#include <criterion/criterion.h>

static void feed(hpa_trace *trace, hpa_event_kind kind, uint64_t address, uint64_t bytes)
{
    hpa_trace_feed(trace, &(hpa_event){.kind = kind, .address = address, .bytes = bytes});
}

static void record_in_two_parts(hpa_pool *pool, void *unused)
{
    (void)unused;
    hpa_profile *profile = hpa_profile_new(pool, &(hpa_limits){0});
    hpa_set_property(profile, HPA_PROPERTY_FORMAT, "test");
    hpa_set_property(profile, HPA_PROPERTY_PROFILER, "test");
    hpa_append_record(profile, (hpa_record){0});
    hpa_replay *replay = hpa_replay_new(pool, profile, (hpa_listener){0}, NULL, 0);
    hpa_trace *trace = hpa_trace_new(replay);
    hpa_replay_tick(replay, 0);
    feed(trace, HPA_ALLOCATED, 16, 100);
    feed(trace, HPA_ALLOCATED, 32, 50);
    feed(trace, HPA_FREED, 16, 0);
    hpa_replay_tick(replay, 1);

    hpa_profile *early = hpa_trace_profile_so_far(pool, trace);
    feed(trace, HPA_ALLOCATED, 16, 700);
    feed(trace, HPA_FREED, 32, 0);
    hpa_replay_tick(replay, 2);
    hpa_trace_finish(trace);
    hpa_profile_finish(early);
    hpa_profile_finish(profile);

    cr_assert_eq(early->totals[HPA_PEAK_BYTES], 150);
    cr_assert_eq(early->totals[HPA_END_BYTES], 50);
    cr_assert_eq(hpa_end_time(early), 1);
    cr_assert_eq(profile->totals[HPA_PEAK_BYTES], 750);
    cr_assert_eq(profile->totals[HPA_END_BYTES], 700);
    cr_assert_eq(profile->totals[HPA_TOTAL_BYTES], 850);
}

Test(trace_so_far, an_early_profile_and_the_final_one_each_have_their_own_figures)
{
    hpa_error error;
    cr_assert(hpa_run(record_in_two_parts, NULL, &error), "%s", error.message);
}
