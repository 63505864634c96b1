/* Each allocation fails in turn. The call must then report that, and the sanitizers see what it
 * leaks or frees twice. */
#include "support.h"

#include "../fuzz/exercise.h"
#include "debuginfo/resolve.h"

#include <dlfcn.h>
#include <link.h>

typedef struct {
    hpa_text content;
    const hpa_profile *profile;
    size_t which;
    uint64_t variant;
} attempt;

/* ---- Readers ---- */

static void read_attempt(hpa_pool *pool, void *argument)
{
    attempt *self = argument;
    self->profile = hpa_read_text(pool, "input", self->content, &(hpa_read_options){0});
}

static void fail_in_reading(hpa_pool *pool, const char *const *samples)
{
    for (; *samples; samples++)
        fail_each_allocation(*samples, read_attempt,
                             &(attempt){.content = sample_bytes(pool, *samples)});
}
#define FAIL_IN_READING(...) fail_in_reading(pool, (const char *[]){__VA_ARGS__, NULL})

POOL_TEST(running_out_of_memory, is_an_error_in_the_readers_of_runs)
{
    FAIL_IN_READING("massif/no-peak.massif", "dhat/heap.json", "languages/realloc.heaptrack.zst",
                    "heaptrack/leaks.raw", "mpatrol/forest.out", "mpatrol-trace/forest.trace",
                    "folded/parser.folded", "mtrace/leaks.mtrace");
    fail_each_allocation(
        "TraceMalloc", read_attempt,
        &(attempt){.content = hpa_text_of("0x10 16 f; main\n0x20 <T> (8)\ng[a +0x1]\n\n")});
}

POOL_TEST(running_out_of_memory, is_an_error_in_the_readers_of_dumps)
{
    FAIL_IN_READING("jemalloc/accum.heap", "jemalloc/symbolised.heap", "gperftools/sampled.heap",
                    "gperftools/go.txt", "pprof/go.pb.gz", "reports/pprof-java.pb.gz",
                    "reports/pprof-python.pb.gz");
}

POOL_TEST(running_out_of_memory, is_an_error_in_the_readers_of_logs)
{
    FAIL_IN_READING("memcheck/indexer.xml", "memcheck/summaries.xml", "memcheck-text/fork.log",
                    "lsan/gcc-twice.log", "lsan/clang-suppressed.log", "reports/lsan-escaped.log",
                    "reports/lsan-macos.log", "reports/memcheck-macos.log");
    static const char IN_LAYERS[] =
        "web | {\"log\":\"{\\\"Output\\\":\\\"==1==ERROR: LeakSanitizer: detected memory "
        "leaks\\\"}\"}\n"
        "web | Direct leak of 8 byte(s) in 1 object(s) allocated from:#012 #0 0x1 in f&lt;T&gt;\n"
        "{\"MESSAGE\":[27,91,49,109]}\n"
        "web | SUMMARY: AddressSanitizer: 8 byte(s) leaked in 1 allocation(s).\n";
    fail_each_allocation("escapes", read_attempt, &(attempt){.content = hpa_text_of(IN_LAYERS)});
}

POOL_TEST(running_out_of_memory, is_an_error_in_the_readers_of_python_and_node)
{
    FAIL_IN_READING("v8/node20.heapprofile", "memray/v13.bin", "memray/v13-aggregate.bin",
                    "memray/v11-aggregate.bin.zst", "memray/v12-fork.bin.5240");
    /* Native stacks and mappings come early in these, and a capture that is cut off is read. */
    static const char *const LONG[] = {"memray/v11-native.bin.zst", "memray/v12-ranges.bin.zst"};
    for (size_t i = 0; i < HPA_COUNT(LONG); i++)
        fail_each_allocation(LONG[i], read_attempt,
                             &(attempt){.content = {sample_bytes(pool, LONG[i]).data, 8000}});
}

POOL_TEST(running_out_of_memory, is_an_error_in_the_reader_of_hpz)
{
    FAIL_IN_READING("hpz/merged-v1.hpz", "hpz/coverage-1.1/filtered.hpz", "surveys/pinned.hpz");
}

/* ---- Views and writers ---- */

static void exercise_attempt(hpa_pool *pool, void *argument)
{
    const attempt *self = argument;
    exercise(pool, self->profile, self->which, self->variant);
}

/* `names` are wildcards, separated by "|". */
static void fail_in_exercises(const char *names, const hpa_profile *profile)
{
    for (attempt self = {.profile = profile}; self.which < exercise_count(); self.which++)
        if (hpa_matches_any(names, exercise_name(self.which)))
            fail_each_allocation(exercise_name(self.which), exercise_attempt, &self);
}

POOL_TEST(running_out_of_memory, is_an_error_in_every_view_and_writer_of_a_run)
{
    fail_in_exercises("*",
                      profile_from(pool, "v 10400 3\ns 4 main\ns c lsan/leaks.c\ni 1 0 1 2 20\n"
                                         "t 1 0\na 10 1\n+ 0\nc 1\n+ 0\n# strings: 2\n"));
}

POOL_TEST(running_out_of_memory, is_an_error_in_every_view_and_writer_of_a_dump)
{
    fail_in_exercises("*", profile_from(pool, "heap_v2/524288\n  t*: 1: 64 [0: 0]\n@ 0x10\n"
                                              "  t*: 1: 64 [0: 0]\n\nMAPPED_LIBRARIES:\n"));
}

POOL_TEST(running_out_of_memory, is_an_error_in_all_that_uses_surveys)
{
    fail_in_exercises("summary|rss|hpz", sample_profile(pool, "surveys/pinned.hpz"));
}

static void exercise_span_attempt(hpa_pool *pool, void *argument)
{
    const attempt *self = argument;
    hpa_read_options options = {.keeps_events = true};
    exercise_span(pool, hpa_read_text(pool, "input", self->content, &options), self->variant);
}

POOL_TEST(running_out_of_memory, is_an_error_in_a_span)
{
    enum { FROM_A_TENTH = 10 };
    static const char *const SAMPLES[] = {"growth/later-maximum.massif", "mtrace/leaks.mtrace",
                                          "surveys/pinned.hpz"};
    for (size_t i = 0; i < HPA_COUNT(SAMPLES); i++)
        fail_each_allocation(
            SAMPLES[i], exercise_span_attempt,
            &(attempt){.content = sample_bytes(pool, SAMPLES[i]), .variant = FROM_A_TENTH});
}

static void take_span(hpa_pool *pool, void *whole)
{
    hpa_error error;
    hpa_options *options = hpa_options_new(&error);
    hpa_profile *span = options && hpa_options_set(options, "between", "10%..90%", &error)
                            ? hpa_profile_span(whole, options, &error)
                            : NULL;
    hpa_options_free(options);
    if (!span)
        hpa_fail(pool, error.status, "%s", error.message);
    hpa_profile_free(span);
}

POOL_TEST(running_out_of_memory, leaves_a_profile_whole_for_the_next_span)
{
    hpa_profile *whole = hpa_read_text(pool, "input", sample_bytes(pool, "mtrace/leaks.mtrace"),
                                       &(hpa_read_options){.keeps_events = true});
    uint64_t total = whole->totals[HPA_TOTAL_BYTES];
    fail_each_allocation("a span", take_span, whole);
    cr_assert_eq(whole->totals[HPA_TOTAL_BYTES], total);
}

/* ---- The public analyses ---- */

#define ANALYSIS(name)                                                                             \
    static void analyse_##name(hpa_pool *pool, void *selection)                                    \
    {                                                                                              \
        hpa_error error;                                                                           \
        hpa_##name##_result *result = hpa_##name##_new(selection, NULL, &error);                   \
        if (!result)                                                                               \
            hpa_fail(pool, error.status, "%s", error.message);                                     \
        hpa_##name##_free(result);                                                                 \
    }
ANALYSIS(findings)
ANALYSIS(owners)
ANALYSIS(rss)
ANALYSIS(growth)

/* Each sample has findings of other kinds. All attempts share one selection, which must stay whole
 * after a failure. */
POOL_TEST(running_out_of_memory, is_an_error_in_the_public_analyses)
{
    static const struct {
        const char *sample;
        hpa_task *analyse;
    } CASES[] = {
        {"surveys/pinned.hpz", analyse_findings},  {"surveys/pinned.hpz", analyse_rss},
        {"dhat/access.json", analyse_findings},    {"memcheck/indexer.xml", analyse_findings},
        {"pprof/go.pb.gz", analyse_findings},      {"memray/v13.bin", analyse_findings},
        {"v8/node20.heapprofile", analyse_owners}, {"regression/new.massif", analyse_findings},
        {"regression/new.massif", analyse_owners}, {"regression/new.massif", analyse_growth}};
    for (size_t i = 0; i < HPA_COUNT(CASES); i++)
        fail_each_allocation(CASES[i].sample, CASES[i].analyse,
                             default_selection(pool, sample_profile(pool, CASES[i].sample)));
}

/* ---- The symboliser ---- */

__attribute__((noinline)) static uintptr_t own_address_of_call(void)
{
    Dl_info unused;
    struct link_map *program;
    void *call = (char *)__builtin_return_address(0) - 1;
    cr_assert(dladdr1(call, &unused, (void **)&program, RTLD_DL_LINKMAP));
    return (uintptr_t)call - program->l_addr;
}

static void name_a_call(hpa_pool *pool, void *argument)
{
    read_attempt(pool, argument);
    hpa_profile *profile = (hpa_profile *)((attempt *)argument)->profile;
    hpa_resolve_addresses(pool, profile, &(hpa_debuginfo_options){0});
    cr_assert(hpa_same(profile->frames.items[0].function, "log_of_own_call"));
}

__attribute__((noinline)) static const char *log_of_own_call(hpa_pool *pool)
{
    return hpa_format(pool,
                      "==1==ERROR: LeakSanitizer: detected memory leaks\n"
                      "Direct leak of 8 byte(s) in 1 object(s) allocated from:\n"
                      "    #0 0x1  (/proc/self/exe+0x%" PRIxPTR ")\n"
                      "SUMMARY: AddressSanitizer: 8 byte(s) leaked in 1 allocation(s).\n",
                      own_address_of_call());
}

POOL_TEST(running_out_of_memory, is_an_error_in_the_symboliser)
{
    fail_each_allocation("naming", name_a_call,
                         &(attempt){.content = hpa_text_of(log_of_own_call(pool))});
}
