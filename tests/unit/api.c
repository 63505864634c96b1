/* The public header alone. */
#include "leak_check.h"

#include <hpanalyze/hpanalyze.h>

typedef struct {
    uint64_t bytes[3], events, stop_after;
    uint64_t live_at_latest;
    double latest;
} tally;

static bool count_event(const hpa_profile *profile, const hpa_event *event, void *context)
{
    tally *sums = context;
    hpa_location location;
    cr_assert(hpa_stack_frame(profile, event->stack, 0, &location));
    sums->bytes[event->kind] += event->bytes;
    if (event->kind == HPA_SEEN_LIVE && event->time >= sums->latest) {
        sums->live_at_latest =
            (event->time > sums->latest ? 0 : sums->live_at_latest) + event->bytes;
        sums->latest = event->time;
    }
    return ++sums->events != sums->stop_after;
}

CHECKED_TEST(api, walks_stacks_and_snapshots)
{
    hpa_profile *profile = hpa_profile_read(HPA_TESTDATA "/massif/default.massif", NULL);
    uint64_t peak, value, sum = 0;
    cr_assert(hpa_profile_metric(profile, "peak-bytes", &peak) && peak == 28678);
    cr_assert(!hpa_profile_metric(profile, "end-bytes", &value)
              && !hpa_profile_warning(profile, 0));
    cr_assert_str_eq(hpa_profile_property(profile, "command"), "./shelf");
    hpa_stack_id stack = 0;
    for (; hpa_stack_metric(profile, stack, "peak-bytes", &value); stack++)
        sum += value;
    cr_assert_eq(hpa_profile_stack_count(profile), stack);
    cr_assert_eq(sum, peak);

    size_t index = 0;
    for (hpa_sample sample; hpa_profile_snapshot(profile, index, &sample); index++) {
        tally sums = {0};
        cr_assert_eq(hpa_snapshot_walk(profile, index, count_event, &sums), sample.detailed);
        cr_assert_eq(sums.bytes[HPA_SEEN_LIVE], sample.detailed ? sample.heap_bytes : 0);
    }
    cr_assert_eq(index, 80);
    hpa_profile_free(profile);
}

CHECKED_TEST(api, hands_over_the_events_of_a_trace_and_the_sums_of_other_profiles)
{
    tally trace = {0}, dhat = {0};
    hpa_profile_free(
        hpa_profile_read_events(HPA_TESTDATA "/heaptrack/indexer.zst", count_event, &trace, NULL));
    cr_assert(trace.bytes[HPA_ALLOCATED] == 6680738 && trace.bytes[HPA_FREED] == 6680738 - 6144
              && trace.events == 2 * 72914 - 9);
    hpa_profile_free(
        hpa_profile_read_events(HPA_TESTDATA "/dhat/heap.json", count_event, &dhat, NULL));
    cr_assert(dhat.bytes[HPA_ALLOCATED] == 45398 && dhat.live_at_latest == 1234);
}

CHECKED_TEST(api, stops_when_the_callback_says_so)
{
    tally sums = {.stop_after = 3};
    hpa_error error;
    cr_assert_null(
        hpa_profile_read_events(HPA_TESTDATA "/heaptrack/indexer.zst", count_event, &sums, &error));
    cr_assert(error.status == HPA_STOPPED && sums.events == 3);
}

CHECKED_TEST(api, returns_errors_as_values)
{
    hpa_error error;
    cr_assert_null(hpa_profile_read(HPA_TESTDATA "/massif/case-header-only.massif", &error));
    cr_assert(error.status == HPA_BAD_INPUT && error.line == 3);
    hpa_profile *profile = hpa_profile_read(HPA_TESTDATA "/dhat/heap.json", &error);
    hpa_options *options = hpa_options_new(&error);
    cr_assert(hpa_options_set(options, "to", "heaptrack", &error));
    cr_assert(!hpa_profile_export(profile, "/dev/null", options, &error)
              && error.status == HPA_UNSUPPORTED);
    cr_assert(hpa_options_set(options, "to", "hpz", &error));
    cr_assert(!hpa_profile_export(profile, "/dev/full", options, &error)
              && error.status == HPA_BAD_OUTPUT);
    hpa_losses *losses = hpa_profile_export(profile, "/dev/null", options, &error);
    cr_assert_not_null(losses);
    hpa_losses_free(losses);
    hpa_options_free(options);
    hpa_profile_free(profile);
}
