/* Cut files, deep stacks, and what the fuzzers once found. */
#include "support.h"

#include "../fuzz/exercise.h"
#include "base/text_file.h"

#include <glob.h>

typedef struct {
    hpa_text content;
    const char *format;
    const hpa_profile *profile;
} attempt;

static void read_attempt(hpa_pool *pool, void *argument)
{
    attempt *self = argument;
    self->profile =
        hpa_read_text(pool, "input", self->content, &(hpa_read_options){.format = self->format});
}

/* ---- Every byte at which a file can be cut ---- */

/* `may_end` tells where the format cannot know that more was to follow. */
static void cut_everywhere(hpa_pool *pool, hpa_text whole, const char *format,
                           bool (*may_end)(hpa_text kept))
{
    const hpa_profile *full = hpa_read_text(pool, "input", whole, &(hpa_read_options){0});
    hpa_metric metric = hpa_has(full, HPA_TOTAL_BYTES)  ? HPA_TOTAL_BYTES
                        : hpa_has(full, HPA_PEAK_BYTES) ? HPA_PEAK_BYTES
                                                        : HPA_END_BYTES;
    uint64_t before = 0;
    for (size_t length = 0; length < whole.length; length++) {
        hpa_pool *scratch = hpa_pool_new(pool);
        attempt cut = {.content = {whole.data, length}, .format = format};
        cut.content.data = memcpy(hpa_resize(scratch, NULL, length, 1), whole.data, length);
        if (hpa_attempt(scratch, read_attempt, &cut)) {
            uint64_t total = cut.profile->totals[metric];
            bool is_warned = hpa_omits(&cut.profile->coverage, HPA_CUT_OFF)
                             || hpa_find_note(&cut.profile->warnings, HPA_MAY_BE_CUT);
            cr_assert(total >= before && total <= full->totals[metric], "%s at %zu: %" PRIu64,
                      format, length, total);
            /* jemalloc writes no memory map on some systems, so its stacks alone can be whole. */
            bool is_whole = hpa_same(format, "jemalloc") && total == full->totals[metric];
            cr_assert(is_warned || is_whole || may_end(cut.content), "%s at %zu: no warning",
                      format, length);
            before = total;
        } else {
            cr_assert(hpa_failure(pool)->status == HPA_BAD_INPUT
                          && hpa_starts(hpa_text_of(hpa_failure(pool)->message), "input"),
                      "%s", hpa_failure(pool)->message);
        }
        hpa_pool_free(scratch);
    }
}

static bool nowhere(hpa_text kept)
{
    (void)kept;
    return false;
}

static bool after_a_line(hpa_text kept)
{
    return hpa_ends(hpa_trim(kept), "\n");
}

static bool after_a_paragraph(hpa_text kept)
{
    return hpa_ends(kept, "\n\n");
}

static bool after_a_snapshot(hpa_text kept)
{
    return hpa_ends(kept, "=empty\n") || hpa_ends(kept, "-\n") || hpa_ends(kept, ")\n");
}

static bool after_the_root(hpa_text kept)
{
    return hpa_find(kept, "</valgrindoutput>") || hpa_find(kept, "\n]\n}")
           || hpa_find(kept, " ]\n}");
}

static bool in_the_trailer(hpa_text kept)
{
    return hpa_find(kept, "# strings:") && after_a_line(kept);
}

/* A process that checks twice has a whole report in the middle of its log. */
static bool outside_a_report(hpa_text kept)
{
    for (const char *at; (at = hpa_find(kept, " allocation"));)
        kept = hpa_between(at + 1, hpa_end(kept));
    return !hpa_find(kept, "detected memory leaks");
}

static bool after_the_leak_summary(hpa_text kept)
{
    return hpa_find(kept, "suppressed: 0 bytes in 0 blocks\n");
}

static bool after_the_last_rss(hpa_text kept)
{
    return hpa_find(kept, "\nR ") && after_a_line(kept);
}

POOL_TEST(cut_logs, give_an_error_or_whole_records_with_a_warning)
{
    cut_everywhere(pool, sample_bytes(pool, "lsan/gcc-twice.log"), "lsan", outside_a_report);
    cut_everywhere(pool, sample_bytes(pool, "lsan/clang-suppressed.log"), "lsan", outside_a_report);
    cut_everywhere(pool, sample_bytes(pool, "memcheck-text/default-kinds.log"), "memcheck-text",
                   after_the_leak_summary);
    cut_everywhere(pool, sample_bytes(pool, "memcheck/default-kinds.xml"), "memcheck",
                   after_the_root);
    cut_everywhere(pool, sample_bytes(pool, "mtrace/leaks.mtrace"), "mtrace", after_a_line);
    cut_everywhere(pool, sample_bytes(pool, "heaptrack/leaks.raw"), "heaptrack",
                   after_the_last_rss);
}

/* The figures are whole by then. */
static bool in_the_memory_map(hpa_text kept)
{
    return hpa_find(kept, "MAPPED_LIBRARIES:\n");
}

static bool in_go_statistics(hpa_text kept)
{
    return hpa_find(kept, "# runtime.MemStats\n");
}

POOL_TEST(cut_dumps, give_an_error_or_whole_stacks_with_a_warning)
{
    cut_everywhere(pool, sample_bytes(pool, "jemalloc/accum.heap"), "jemalloc", in_the_memory_map);
    cut_everywhere(pool, sample_bytes(pool, "jemalloc/symbolised.heap"), "jemalloc",
                   in_the_memory_map);
    cut_everywhere(pool, sample_bytes(pool, "gperftools/exact.0001.heap"), "gperftools",
                   in_the_memory_map);
    cut_everywhere(pool, sample_bytes(pool, "gperftools/sampled.heap"), "gperftools",
                   in_the_memory_map);
    cut_everywhere(pool, sample_bytes(pool, "gperftools/go.txt"), "gperftools", in_go_statistics);
    cut_everywhere(pool, sample_bytes(pool, "pprof/go.pb.gz"), "pprof", nowhere);
}

POOL_TEST(cut_files, give_an_error_or_whole_records_with_a_warning)
{
    cut_everywhere(pool, sample_bytes(pool, "massif/no-peak.massif"), "massif", after_a_snapshot);
    cut_everywhere(pool, sample_bytes(pool, "dhat/heap.json"), "dhat", after_the_root);
    cut_everywhere(pool, sample_bytes(pool, "memcheck/indexer.xml"), "memcheck", after_the_root);
    cut_everywhere(pool, sample_bytes(pool, "languages/realloc.heaptrack.zst"), "heaptrack",
                   in_the_trailer);
    cut_everywhere(pool, sample_bytes(pool, "mpatrol/forest-32.out"), "mpatrol", nowhere);
    cut_everywhere(pool, sample_bytes(pool, "mpatrol-trace/forest.trace"), "mpatrol-trace",
                   nowhere);
    cut_everywhere(pool, sample_bytes(pool, "folded/parser.folded"), "folded", after_a_line);
    cut_everywhere(pool, hpa_text_of("0x10 1600 f+1; main+2\n0x20 3200 g+3; main+4\n"),
                   "tracemalloc", after_a_line);
    cut_everywhere(
        pool,
        hpa_text_of(
            "0x10 <T> (16)\n\t0x0\nf[a +0x1]\nmain[a +0x2]\n\n0x20 <T> (32)\ng[a +0x3]\n\n"),
        "tracemalloc", after_a_paragraph);
}

/* At most `most` bytes of a capture, without the zeros that may follow its trailer. */
static hpa_text capture_bytes(hpa_pool *pool, const char *name, size_t most)
{
    hpa_text capture = sample_bytes(pool, name);
    while (!capture.data[capture.length - 1])
        capture.length--;
    return (hpa_text){capture.data, HPA_MIN(capture.length, most)};
}

POOL_TEST(cut_managed_profiles, give_an_error_or_whole_events_with_a_warning)
{
    enum { SOME_EVENTS = 8000 };
    cut_everywhere(pool, sample_bytes(pool, "v8/node20.heapprofile"), "v8", nowhere);
    cut_everywhere(pool, capture_bytes(pool, "memray/v11-native.bin.zst", SOME_EVENTS), "memray",
                   nowhere);
    cut_everywhere(pool, capture_bytes(pool, "memray/v12-ranges.bin.zst", SOME_EVENTS), "memray",
                   nowhere);
    hpa_text compressed = sample_bytes(pool, "memray/v12-fork.bin.5240");
    compressed.length -= sizeof(uint32_t); /* the capture is whole without LZ4's end mark */
    cut_everywhere(pool, compressed, "memray", nowhere);
    cut_everywhere(pool, capture_bytes(pool, "memray/v11-aggregate.bin.zst", SIZE_MAX), "memray",
                   nowhere);
}

/* ---- Depth ---- */

POOL_TEST(deep_stacks, overflow_no_view_and_no_writer)
{
    enum { DEPTH = 100000, EVERY_NODE_AS_JSON = 1 };
    hpa_buffer dump = {0};
    for (int block = 1; block <= 2; block++) {
        hpa_append_format(pool, &dump, "0x%d0 64 site%d", block, block);
        for (int level = 0; level < DEPTH; level++)
            hpa_append_format(pool, &dump, "; f%d", level % 50);
        hpa_append_string(pool, &dump, "\n");
    }
    const hpa_profile *profile = profile_from(pool, hpa_buffer_string(pool, &dump));
    cr_assert_eq(profile->records.items[1].depth, DEPTH + 1);
    for (size_t which = 0; which < exercise_count(); which++) {
        exercise(pool, profile, which, 0);
        exercise(pool, profile, which, EVERY_NODE_AS_JSON);
    }
}

/* ---- Properties ---- */

static void exercise_variously(hpa_pool *pool, const hpa_profile *profile, uint64_t seed,
                               int rounds)
{
    for (size_t which = 0; which < exercise_count(); which++)
        for (int round = 0; round < rounds; round++)
            exercise(pool, profile, which, round ? random_below(&seed, UINT64_MAX) : 0);
}

POOL_TEST(invariants, hold_in_every_format_under_random_options)
{
    static const char *const SAMPLES[] = {"massif/cxx.massif",
                                          "massif/xtree-full.massif",
                                          "massif/no-allocations.massif",
                                          "dhat/access.json",
                                          "dhat/ad-hoc.json",
                                          "dhat/no-allocations.json",
                                          "memcheck/indexer.xml",
                                          "languages/glib.heaptrack.zst",
                                          "mpatrol/forest.out",
                                          "mpatrol-trace/forest.trace",
                                          "folded/parser.folded",
                                          "jemalloc/accum.heap",
                                          "gperftools/growth.heap",
                                          "pprof/go.pb.gz",
                                          "lsan/gcc-twice.log",
                                          "lsan/clang-suppressed.log",
                                          "memcheck-text/fork.log",
                                          "memcheck/summaries.xml",
                                          "mtrace/leaks.mtrace",
                                          "heaptrack/leaks.raw",
                                          "memray/v13.bin",
                                          "v8/node20.heapprofile",
                                          "surveys/pinned.hpz"};
    for (size_t i = 0; i < HPA_COUNT(SAMPLES); i++)
        exercise_variously(pool, sample_profile(pool, SAMPLES[i]), i << 32, 6);
}

/* Each is named for its format. */
POOL_TEST(fuzz_findings, stay_fixed)
{
    glob_t files;
    cr_assert_eq(glob(HPA_TESTDATA "/fuzz/*-*.*", 0, NULL, &files), 0);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        attempt self = {.content = hpa_read_text_file(pool, files.gl_pathv[i]),
                        .format = strrchr(files.gl_pathv[i], '.') + 1};
        if (hpa_attempt(pool, read_attempt, &self))
            exercise_variously(pool, self.profile, 1, 40);
        else
            cr_assert_eq(hpa_failure(pool)->status, HPA_BAD_INPUT, "%s",
                         hpa_failure(pool)->message);
    }
    globfree(&files);
}
