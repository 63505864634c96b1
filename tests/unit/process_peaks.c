/* The peaks of processes, against a count that is kept at every event of a random run. */
#include "model/process_peaks.h"

#include "model/invariants.h"
#include "model/trace.h"
#include "support.h"
#include "transform/own_peak.h"

#include <criterion/criterion.h>

enum { PROCESSES = 4, SETS = 1 << PROCESSES, BLOCKS = 6, EVENTS = 300, SEEDS = 50 };

static const hpa_limits USUAL_LIMITS;

typedef struct {
    hpa_profile *profile;
    uint32_t process_of_record[PROCESSES * 2];
    uint64_t sizes[PROCESSES][BLOCKS], live[PROCESSES];
    uint64_t peaks[SETS]; /* of each set of processes */
} random_run;

static void allocate_or_free(random_run *self, hpa_trace *trace, uint32_t process, uint64_t *seed)
{
    uint64_t block = random_below(seed, BLOCKS), *size = &self->sizes[process][block];
    hpa_event event = {
        .kind = *size ? HPA_FREED : HPA_ALLOCATED, .process = process + 1, .address = block + 1};
    self->live[process] -= *size;
    *size = event.bytes = *size ? 0 : 1 + random_below(seed, 1000);
    self->live[process] += *size;
    /* Each process has two records, which differ in their thread. */
    event.has_thread = true;
    event.thread = block % 2;
    if (*size) {
        event.stack = hpa_intern_record(self->profile,
                                        (hpa_record){.labels = hpa_trace_labels(trace, &event)});
        self->process_of_record[event.stack] = process;
    }
    hpa_trace_feed(trace, &event);
    for (uint32_t set = 0; set < SETS; set++) {
        uint64_t held = 0;
        for (uint32_t each = 0; each < PROCESSES; each++)
            held += (set >> each & 1) * self->live[each];
        self->peaks[set] = HPA_MAX(self->peaks[set], held);
    }
}

/* The processes start in order, and end in the same order. */
static random_run record_random_run(hpa_pool *pool, uint64_t seed)
{
    random_run self = {0};
    self.profile = hpa_profile_new(pool, &USUAL_LIMITS);
    hpa_set_property(self.profile, HPA_PROPERTY_FORMAT, "test");
    hpa_set_property(self.profile, HPA_PROPERTY_PROFILER, "test");
    hpa_replay *replay = hpa_replay_new(pool, self.profile, (hpa_listener){0}, NULL, 0);
    hpa_trace *trace = hpa_trace_new(replay);
    hpa_replay_tick(replay, 0);
    for (uint32_t started = 0, ended = 0; started < PROCESSES;) {
        for (; ended < started && random_below(&seed, 2); ended++) {
            hpa_trace_end_process(trace, ended + 1);
            self.live[ended] = 0;
        }
        hpa_trace_start_process(trace, ++started, 0, "app");
        for (int i = 0; i < EVENTS / PROCESSES; i++)
            allocate_or_free(&self, trace, ended + (uint32_t)random_below(&seed, started - ended),
                             &seed);
    }
    hpa_replay_tick(replay, 1);
    hpa_trace_finish(trace);
    hpa_profile_finish(self.profile);
    return self;
}

POOL_TEST(process_peaks, each_is_exact_and_any_set_lies_within_its_bounds)
{
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        random_run run = record_random_run(pool, seed);
        for (uint32_t set = 1; set < SETS; set++) {
            uint32_t groups[HPA_COUNT(run.process_of_record)];
            for (size_t record = 0; record < HPA_COUNT(groups); record++)
                groups[record] = set >> run.process_of_record[record] & 1 ? 0 : HPA_NONE;
            const hpa_own_peak *peak = hpa_own_peaks(pool, run.profile, groups, 1);
            cr_assert_leq(peak->lower, run.peaks[set]);
            cr_assert_geq(peak->upper, run.peaks[set]);
            if (!(set & (set - 1)))
                cr_assert_eq(peak->lower, peak->upper);
        }
    }
}
