#include "generate.h"
#include "readers/formats.h"
#include "readers/read.h"
#include "transform/rebuild.h"
#include "writers/formats.h"

static const char *written(hpa_pool *pool, const hpa_profile *profile, const char *format,
                           const char *metric)
{
    conversion result = convert_profile(pool, profile, format, metric);
    cr_assert_null(result.refusal, "%s", result.refusal);
    return hpa_copy(pool, result.bytes);
}

static const hpa_profile *two_points(hpa_pool *pool, const char *first, const char *second)
{
    static const char FIGURES[] = "\"tb\":8,\"tbk\":1,\"tl\":1,\"mbk\":1,\"gb\":8,\"gbk\":1,"
                                  "\"eb\":0,\"ebk\":0,\"rb\":0,\"wb\":0,\"fs\":[1]";
    return profile_from(pool, hpa_format(pool,
                                         "{\"dhatFileVersion\":2,\"bklt\":true,\"bkacc\":true,"
                                         "\"pps\":[{%s,%s},{%s,%s}],\"ftbl\":[\"[root]\",\"f\"]}",
                                         FIGURES, first, FIGURES, second));
}

POOL_TEST(convert, folded_merges_lines_that_read_alike)
{
    cr_assert_str_eq(written(pool, sample_profile(pool, "dhat/heap.json"), "folded", "end-bytes"),
                     "main;calloc 1234\n");
    cr_assert_str_eq(written(pool, two_points(pool, "\"mb\":1", "\"mb\":2"), "folded", NULL),
                     "f 16\n");
}

POOL_TEST(convert, folded_has_a_line_for_what_no_stack_explains)
{
    cr_assert_str_eq(
        written(pool, sample_profile(pool, "massif/default.massif"), "folded", "last-bytes"),
        "(not attributed to a stack) 1634\n");
}

POOL_TEST(convert, dhat_adds_up_the_points_of_one_stack)
{
    const hpa_profile *back = through_format(
        pool, two_points(pool, "\"mb\":3,\"acc\":[-2,60000,1]", "\"mb\":5,\"acc\":[9000,2,2]"),
        "dhat", NULL);
    cr_assert_eq(back->records.count, 1);
    cr_assert_eq(back->totals[HPA_TOTAL_BYTES], 16);
    cr_assert_eq(hpa_record_value(back, 0, HPA_MAX_BYTES), 5);
    cr_assert_eq(back->accesses.count, 3);
    cr_assert_eq(back->accesses.items[0].count, HPA_SATURATED_ACCESSES);
    cr_assert_eq(back->accesses.items[1].count, 60002);
}

POOL_TEST(convert, what_dhat_demands_is_absent_when_read_back)
{
    const hpa_profile *back =
        through_format(pool, sample_profile(pool, "massif/default.massif"), "dhat", NULL);
    cr_assert_eq(back->metrics, HPA_BIT(HPA_PEAK_BYTES));
    cr_assert_not(back->coverage.pid);
}

POOL_TEST(convert, dhat_becomes_snapshots_at_start_peak_and_end)
{
    const hpa_profile *back =
        through_format(pool, sample_profile(pool, "dhat/heap.json"), "massif", NULL);
    const hpa_snapshot *at = back->snapshots.items;
    cr_assert_eq(back->snapshots.count, 3);
    cr_assert(at[0].time == 0 && at[0].heap == 0);
    cr_assert(at[1].time == 136851 && at[1].heap == 28678 && at[1].marked_peak);
    cr_assert(at[2].time == 151863 && at[2].heap == 1234 && at[2].detailed);
}

POOL_TEST(convert, massif_holds_totals_as_tables_when_asked)
{
    const hpa_profile *back =
        through_format(pool, sample_profile(pool, "dhat/heap.json"), "massif", "total-bytes");
    cr_assert_eq(back->totals[HPA_TOTAL_BYTES], 45398);
    cr_assert_eq(back->totals[HPA_TOTAL_BLOCKS], 84);
}

POOL_TEST(convert, refuses_to_pass_other_units_for_a_heap)
{
    static const char *const FORMATS[] = {"massif", "mpatrol", "tracemalloc"};
    for (size_t i = 0; i < HPA_COUNT(FORMATS); i++) {
        const char *refusal =
            convert_profile(pool, sample_profile(pool, "dhat/copy.json"), FORMATS[i], NULL).refusal;
        cr_assert(refusal && strstr(refusal, "counts copied-bytes"));
    }
}

POOL_TEST(convert, pprof_refuses_a_total_that_would_turn_negative)
{
    cr_assert_null(
        convert_profile(pool, profile_from(pool, "a;b 9223372036854775807\n"), "pprof", NULL)
            .refusal);
    cr_assert_not_null(
        convert_profile(pool, profile_from(pool, "a;b 9223372036854775808\n"), "pprof", NULL)
            .refusal);
}

POOL_TEST(convert, a_dump_of_countless_blocks_is_refused)
{
    hpa_profile *profile = generate_profile(pool, 1, SHAPE_POINTS, false);
    hpa_charge(profile, 0, HPA_END_BLOCKS, 1ULL << 50);
    const char *refusal = convert_profile(pool, profile, "tracemalloc", NULL).refusal;
    cr_assert(refusal && strstr(refusal, "--limit count=N"));
}

POOL_TEST(convert, a_stack_of_100000_frames_takes_linear_room)
{
    enum { DEPTH = 100000 };
    hpa_profile *profile = generate_profile(pool, 1, SHAPE_POINTS, false);
    hpa_record deep = {.frames = HPA_NEW(pool, hpa_frame_id, DEPTH), .depth = DEPTH};
    hpa_stack_id record = hpa_append_record(profile, deep);
    for (hpa_metric metric = 0; metric < HPA_STORED_METRICS; metric++)
        if (hpa_has(profile, metric))
            hpa_charge(profile, record, metric, 1);
    for (const hpa_writable *const *format = hpa_writables; *format; format++) {
        conversion result = convert_profile(pool, profile, (*format)->name, NULL);
        cr_assert(!result.refusal && result.bytes.length < (size_t)200 * DEPTH, "%s",
                  (*format)->name);
        if (hpa_find_readable((*format)->name))
            cr_assert_geq(through_format(pool, profile, (*format)->name, NULL)->frames_in_records,
                          DEPTH, "%s", (*format)->name);
    }
}

typedef struct {
    const hpa_profile *profile;
    const char *format;
} attempt;

static void write_once(hpa_pool *pool, void *argument)
{
    const attempt *what = argument;
    convert_profile(pool, what->profile, what->format, NULL);
}

POOL_TEST(convert, survives_each_allocation_failing)
{
    attempt what = {.profile = generate_profile(pool, 3, SHAPE_TRACE, true)};
    for (const hpa_writable *const *format = hpa_writables; *format; format++) {
        what.format = (*format)->name;
        fail_each_allocation(what.format, write_once, &what);
    }
}

POOL_TEST(rebuild, holds_what_the_selection_shows)
{
    const char *pattern = "parse";
    const hpa_strings patterns = {&pattern, 1, 0};
    const hpa_select_options selections[] = {
        {.focus = patterns},     {.ignore = patterns},       {.hide = patterns}, {.depth = 2},
        {.alloc_fns = patterns}, {.suppressions = patterns}, {.by = HPA_BY_FILE}};
    for (uint64_t seed = 0; seed < HPA_COUNT(selections) * SHAPES * 10; seed++) {
        hpa_pool *scratch = hpa_pool_new(pool);
        const hpa_selection *selection =
            hpa_select(scratch, generate_profile(scratch, seed, 1 + seed % (SHAPES - 1), false),
                       &selections[seed % HPA_COUNT(selections)]);
        const hpa_profile *rebuilt =
            through_format(scratch, hpa_rebuild(scratch, selection), "hpz", NULL);
        cr_assert_arr_eq(rebuilt->totals, selection->totals, sizeof selection->totals);
        cr_assert_eq(rebuilt->records.count, selection->rows.count - !selection->is_filtered);
        for (size_t i = 0; i < rebuilt->records.count; i++)
            cr_assert_eq(rebuilt->records.items[i].depth, selection->rows.items[i].depth);
        hpa_pool_free(scratch);
    }
}
