#include "model/coverage.h"

#include "model/metric.h"

const char *const hpa_evidence_names[HPA_EVIDENCE_KINDS] = {
    [HPA_SHOWS_START] = "shows-start",
    [HPA_SHOWS_END] = "shows-end",
    [HPA_SHOWS_ALLOCATIONS] = "shows-allocations",
    [HPA_SHOWS_LEAKS] = "shows-leaks",
    [HPA_SHOWS_REACHABLE] = "shows-reachable",
    [HPA_SHOWS_CHILDREN] = "shows-children",
    [HPA_SHOWS_WHOLE_RUN] = "shows-whole-run",
    [HPA_SHOWS_ALLOCATOR] = "shows-allocator",
    [HPA_SHOWS_UNWINDING] = "shows-unwinding",
    [HPA_SHOWS_WHOLE_STACKS] = "shows-whole-stacks",
};

#define LOSS_RECORD_ADVICE                                                                         \
    "Leaks may be missing from the report, and the profile's warning says why; every process "     \
    "must "                                                                                        \
    "reach its leak check, and Memcheck needs --leak-check=full --show-leak-kinds=all, without "   \
    "-q "                                                                                          \
    "or --xtree-leak"

const hpa_omission_info hpa_omission_table[HPA_OMISSION_KINDS] = {
    [HPA_CUT_OFF] = {"cut-off", HPA_BIT(HPA_SHOWS_END),
                     "A cut-off profile cannot pass a check; record a run that ends normally"},
    [HPA_ATTACHED] = {"attached", HPA_BIT(HPA_SHOWS_START),
                      "The profile lacks what was allocated before it began; record the program "
                      "from its start"},
    [HPA_DIFFERENCE] = {"difference", HPA_BIT(HPA_SHOWS_START),
                        "The profile has only the changes over a span of time, and lacks what was "
                        "allocated before it began; take a profile of the whole run, as from Go "
                        "without ?seconds=N"},
    [HPA_SUM_OF_DUMPS] = {"sum-of-dumps", HPA_BIT(HPA_SHOWS_START) | HPA_BIT(HPA_SHOWS_END),
                          "The profile may add up many dumps, so it shows neither how much nor how "
                          "little was in use; check a single dump"},
    [HPA_NO_SAMPLES] = {"no-samples", HPA_BIT(HPA_SHOWS_ALLOCATIONS),
                        "The profile has no samples; turn the profiler's sampling on"},
    [HPA_HEAP_GROWTH] = {"heap-growth", HPA_BIT(HPA_SHOWS_ALLOCATIONS),
                         "The profile lists only the calls that made tcmalloc take more memory; "
                         "record with HEAPPROFILE"},
    [HPA_LEAKS_NOT_RECORDED] = {"leaks-not-recorded", HPA_BIT(HPA_SHOWS_LEAKS), LOSS_RECORD_ADVICE},
    [HPA_SUMS_DISAGREE] = {"sums-disagree", HPA_BIT(HPA_SHOWS_LEAKS), LOSS_RECORD_ADVICE},
    [HPA_REACHABLE_NOT_RECORDED] = {"reachable-not-recorded", HPA_BIT(HPA_SHOWS_REACHABLE), NULL},
    [HPA_NO_REPORT] = {"no-report", 0, NULL},
    [HPA_MISSING_PROCESSES] = {"missing-processes", HPA_BIT(HPA_SHOWS_CHILDREN),
                               "Some processes of the run are not in the profile; give the files "
                               "of all of them, or record with a profiler that follows children"},
    [HPA_UNSEEN_PROCESSES] = {"unseen-processes", HPA_BIT(HPA_SHOWS_CHILDREN),
                              "The recorder could not see into some programs of the run; the "
                              "profile's warning names them, and says what to do"},
    [HPA_LOST_EVENTS] = {"lost-events", HPA_BIT(HPA_SHOWS_START) | HPA_BIT(HPA_SHOWS_END),
                         "The recording lacks some allocations or frees; look for a stray write in "
                         "the program, as with Valgrind's Memcheck"},
    [HPA_MIXED_PROCESSES] = {"mixed-processes", HPA_BIT(HPA_SHOWS_CHILDREN),
                             "The trace mixes the events of several processes; record with a "
                             "profiler that gives each its own file"},
    [HPA_SPAN_TOTALS] = {"span-totals", 0,
                         "The profile has only the allocations of a span of time; check end-bytes, "
                         "or take a profile of the whole run"},
};

hpa_omission hpa_omission_with_code(hpa_text code)
{
    hpa_omission omission = 0;
    while (omission < HPA_OMISSION_KINDS && !hpa_equals(code, hpa_omission_table[omission].code))
        omission++;
    return omission;
}

/* These names are stored in hpz files. */
// clang-format off
#define FLAG(name, member) {name, HPA_FLAG_FIELD, offsetof(hpa_coverage, member)}
#define NUMBER(name, member) {name, HPA_NUMBER_FIELD, offsetof(hpa_coverage, member)}
#define STRING(name, member) {name, HPA_STRING_FIELD, offsetof(hpa_coverage, member)}
// clang-format on

const hpa_coverage_field hpa_coverage_fields[] = {
    STRING("recorder", recorder),
    NUMBER("recording", recording),
    NUMBER("repeat", repeat),
    NUMBER("repeats", repeats),
    NUMBER("run-processes", run_processes),
    FLAG("lacks-arguments", lacks_arguments),
    NUMBER("pid", pid),
    NUMBER("parent-pid", parent_pid),
    NUMBER("address-space", address_space),
    NUMBER("processes", processes),
    FLAG("trace", is_trace),
    FLAG("dump", is_dump),
    FLAG("has-sequence", has_sequence),
    NUMBER("sequence", sequence),
    NUMBER("unix-time-ns", unix_time),
    NUMBER("merged", merged),
    NUMBER("largest-peak", largest_peak),
    NUMBER("simultaneous-peak", simultaneous_peak),
    FLAG("is-span", is_span),
    FLAG("before-exit", ends_before_exit),
    FLAG("interrupted", was_interrupted),
    NUMBER("start-time", span_start),
    STRING("span", span),
    NUMBER("span-overhang", span_overhang),
    STRING("filter", filter),
    FLAG("dropped-incomplete", dropped_incomplete),
    FLAG("has-filtered-peak", has_filtered_peak),
    NUMBER("filtered-peak", filtered_peak),
    NUMBER("depth", depth),
    FLAG("converted-snapshots", has_converted_snapshots),
    FLAG("lacks-frames", lacks_frames),
    FLAG("unsure-names", has_unsure_names),
    NUMBER("whole-below", whole_below),
    STRING("own-peaks", own_peaks),
    STRING("process-spans", process_spans),
    NUMBER("unseen-bytes", unseen_bytes),
    NUMBER("unseen-cause", unseen_cause),
    STRING("unseen-program", unseen_program),
    {0},
};

static uint64_t agreed(uint64_t a, uint64_t b)
{
    return a == b ? a : 0;
}

/* Where the two differ, the result says so, and is then unlike either of them. */
static const char *either(const char *a, const char *b, const char *mixed)
{
    return hpa_same(a, b) ? a : mixed;
}

/* The lower of two limits on depth, where 0 is no limit. */
static uint64_t lower_depth(uint64_t a, uint64_t b)
{
    return a && b ? HPA_MIN(a, b) : HPA_MAX(a, b);
}

hpa_coverage hpa_combined_coverage(const hpa_coverage *a, const hpa_coverage *b)
{
    const hpa_coverage *blinder = b->unseen_bytes > a->unseen_bytes ? b : a;
    return (hpa_coverage){
        .recorder = either(a->recorder, b->recorder, "several profilers"),
        .evidence = a->evidence & b->evidence,
        .omissions = a->omissions | b->omissions,
        .recording = agreed(a->recording, b->recording),
        .repeat = agreed(a->repeat, b->repeat),
        .repeats = agreed(a->repeats, b->repeats),
        .run_processes = agreed(a->run_processes, b->run_processes),
        .lacks_arguments = a->lacks_arguments || b->lacks_arguments,
        .pid = agreed(a->pid, b->pid),
        .parent_pid = agreed(a->parent_pid, b->parent_pid),
        .address_space = agreed(a->address_space, b->address_space),
        .is_trace = a->is_trace && b->is_trace,
        .is_dump = a->is_dump && b->is_dump,
        .was_interrupted = a->was_interrupted || b->was_interrupted,
        .ends_before_exit = a->ends_before_exit || b->ends_before_exit,
        .span = either(a->span, b->span, "several spans"),
        .span_overhang = HPA_MAX(a->span_overhang, b->span_overhang),
        .filter = either(a->filter, b->filter, "several filters"),
        .dropped_incomplete = a->dropped_incomplete || b->dropped_incomplete,
        .depth = lower_depth(a->depth, b->depth),
        .has_converted_snapshots = a->has_converted_snapshots || b->has_converted_snapshots,
        .lacks_frames = a->lacks_frames || b->lacks_frames,
        .has_unsure_names = a->has_unsure_names || b->has_unsure_names,
        .whole_below = HPA_MIN(a->whole_below, b->whole_below),
        .unseen_bytes = blinder->unseen_bytes,
        .unseen_cause = blinder->unseen_cause,
        .unseen_program = blinder->unseen_program,
    };
}
