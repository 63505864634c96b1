/* Properties of the writers, on generated profiles. */
#include "generate.h"
#include "model/sizes.h"
#include "readers/formats.h"
#include "readers/read.h"
#include "writers/formats.h"

enum { SEEDS = 40 };

typedef void property(hpa_pool *pool, const hpa_profile *profile, const char *format);

static void hold_for_shape(hpa_pool *pool, property *check, profile_shape shape, bool odd_names,
                           const char *format)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        hpa_pool *scratch = hpa_pool_new(pool);
        check(scratch, generate_profile(scratch, seed, shape, odd_names), format);
        hpa_pool_free(scratch);
    }
}

static void hold_for_all(hpa_pool *pool, property *check, bool odd_names)
{
    for (const hpa_writable *const *format = hpa_writables; *format; format++)
        for (profile_shape shape = 0; shape < SHAPES; shape++)
            hold_for_shape(pool, check, shape, odd_names, (*format)->name);
}

/* NULL where there is nothing to read back. Folded stacks are asked for a metric by name. */
static const hpa_profile *read_back(hpa_pool *pool, const hpa_profile *profile, const char *format)
{
    const char *metric =
        hpa_same(format, "folded") ? hpa_metric_table[__builtin_ctz(profile->metrics)].name : NULL;
    if (convert_profile(pool, profile, format, metric).refusal || !hpa_find_readable(format))
        return NULL;
    const hpa_profile *back = through_format(pool, profile, format, metric);
    cr_assert_eq(back->warnings.count, 0, "%s", back->warnings.items[0].message);
    cr_assert(back->metrics & profile->metrics);
    return back;
}

static void keeps_totals(hpa_pool *pool, const hpa_profile *profile, const char *format)
{
    const hpa_profile *back = read_back(pool, profile, format);
    for (hpa_metric metric = 0; back && metric < HPA_STORED_METRICS; metric++)
        if (hpa_has(profile, metric) && hpa_has(back, metric))
            cr_assert_eq(back->totals[metric], profile->totals[metric], "%s from %s to %s",
                         hpa_metric_table[metric].name, profile->properties[HPA_PROPERTY_FORMAT],
                         format);
}

static void keeps_stacks(hpa_pool *pool, const hpa_profile *profile, const char *format)
{
    const hpa_profile *back = read_back(pool, profile, format);
    for (hpa_metric metric = 0; back && metric < HPA_STORED_METRICS; metric++)
        if (hpa_has(profile, metric) && hpa_has(back, metric) && hpa_metric_table[metric].adds_up)
            cr_assert_str_eq(describe_stacks(pool, back, metric, NULL),
                             describe_stacks(pool, profile, metric, NULL), "%s from %s to %s",
                             hpa_metric_table[metric].name,
                             profile->properties[HPA_PROPERTY_FORMAT], format);
}

static void names_what_is_lost(hpa_pool *pool, const hpa_profile *profile, const char *format)
{
    const hpa_profile *back = read_back(pool, profile, format);
    const char *remark = convert_profile(pool, profile, format, NULL).remark;
    cr_assert(!remark || !strchr(remark, '\n'));
    for (hpa_metric metric = 0; back && metric < HPA_STORED_METRICS; metric++)
        if (hpa_has(profile, metric) && !hpa_has(back, metric) && !hpa_same(format, "folded"))
            cr_assert(remark && strstr(remark, hpa_metric_table[metric].name), "%s", remark);
}

POOL_TEST(round_trip, keeps_each_stack_of_every_metric_that_both_formats_hold)
{
    hold_for_all(pool, keeps_stacks, false);
}

POOL_TEST(round_trip, keeps_totals_whatever_the_names_hold)
{
    hold_for_all(pool, keeps_totals, true);
}

POOL_TEST(round_trip, names_each_lost_metric_in_one_line)
{
    hold_for_all(pool, names_what_is_lost, true);
}

static void keeps_everything(hpa_pool *pool, const hpa_profile *profile, const char *format)
{
    cr_assert_null(convert_profile(pool, profile, format, NULL).remark);
    cr_assert_str_eq(describe_profile(pool, through_format(pool, profile, format, NULL)),
                     describe_profile(pool, profile));
}

POOL_TEST(round_trip, hpz_keeps_the_whole_model)
{
    for (profile_shape shape = 0; shape < SHAPES; shape++)
        hold_for_shape(pool, keeps_everything, shape, true, "hpz");
}

static void keeps_snapshots(hpa_pool *pool, const hpa_profile *profile, const char *format)
{
    const hpa_profile *back = through_format(pool, profile, format, NULL);
    cr_assert_eq(back->snapshots.count, profile->snapshots.count);
    for (size_t i = 0; i < back->snapshots.count; i++) {
        const hpa_snapshot *a = &profile->snapshots.items[i], *b = &back->snapshots.items[i];
        cr_assert(a->number == b->number && a->time == b->time && a->clock_rewind == b->clock_rewind
                  && a->heap == b->heap && a->extra == b->extra && a->stacks == b->stacks
                  && a->detailed == b->detailed && a->marked_peak == b->marked_peak);
        cr_assert_str_eq(describe_stacks(pool, back, HPA_NO_METRIC, b),
                         describe_stacks(pool, profile, HPA_NO_METRIC, a));
    }
}

POOL_TEST(round_trip, massif_keeps_every_snapshot)
{
    hold_for_shape(pool, keeps_snapshots, SHAPE_TIMELINE, false, "massif");
    hold_for_shape(pool, keeps_snapshots, SHAPE_TRACE, false, "massif");
}

static hpa_size_rows sizes_without_stacks(hpa_pool *pool, const hpa_size_rows *rows)
{
    hpa_size_rows sums = {0};
    HPA_EACH (row, *rows)
        HPA_PUSH(pool, sums, (hpa_size_row){row->min, row->max, row->usage, 0});
    hpa_combine_sizes(pool, &sums);
    return sums;
}

static void assert_same_sizes(hpa_pool *pool, const hpa_size_rows *left, const hpa_size_rows *right)
{
    hpa_size_rows a = sizes_without_stacks(pool, left), b = sizes_without_stacks(pool, right);
    cr_assert_eq(a.count, b.count);
    for (size_t i = 0; i < a.count; i++) {
        cr_assert(a.items[i].min == b.items[i].min && a.items[i].max == b.items[i].max);
        cr_assert_arr_eq(&a.items[i].usage, &b.items[i].usage, sizeof(hpa_usage));
    }
}

static void keeps_sizes(hpa_pool *pool, const hpa_profile *profile, const char *format)
{
    const hpa_profile *back = through_format(pool, profile, format, NULL);
    assert_same_sizes(pool, &profile->sizes, &back->sizes);
    assert_same_sizes(pool, &profile->bins, &back->bins);
}

POOL_TEST(round_trip, mpatrol_and_tracemalloc_keep_their_sizes)
{
    hold_for_shape(pool, keeps_sizes, SHAPE_CLASSES, true, "mpatrol");
    hold_for_shape(pool, keeps_sizes, SHAPE_DUMP, true, "tracemalloc");
}

static void keeps_depths(hpa_pool *pool, const hpa_profile *profile, const char *format)
{
    const hpa_profile *both[] = {profile, through_format(pool, profile, format, NULL)};
    uint64_t frames_of_blocks[2] = {0};
    for (size_t i = 0; i < 2; i++)
        for (hpa_stack_id id = 0; id < both[i]->records.count; id++)
            frames_of_blocks[i] +=
                both[i]->records.items[id].depth * hpa_record_value(both[i], id, HPA_END_BLOCKS);
    cr_assert_eq(frames_of_blocks[1], frames_of_blocks[0]);
}

POOL_TEST(round_trip, no_name_adds_or_drops_a_frame_of_a_dump)
{
    hold_for_shape(pool, keeps_depths, SHAPE_DUMP, true, "tracemalloc");
}
