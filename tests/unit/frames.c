/* What a frame and a format tell, and that it lasts through hpz files and merges. */
#include "generate.h"
#include "readers/formats.h"
#include "transform/merge.h"

#define LEAK_REPORT                                                                                \
    "==7==ERROR: LeakSanitizer: detected memory leaks\n\n"                                         \
    "Direct leak of 8 byte(s) in 1 object(s) allocated from:\n"                                    \
    "    #0 0x7f0000001234  (/opt/app+0x1234)\n\n"                                                 \
    "SUMMARY: LeakSanitizer: 8 byte(s) leaked in 1 allocation(s).\n"

static const hpa_profile *sum_of(hpa_pool *pool, const hpa_profile *a, const hpa_profile *b)
{
    hpa_merger *merger = hpa_merger_new(pool, &a->limits, false);
    hpa_merger_add(merger, a, "a");
    hpa_merger_add(merger, b, "b");
    return hpa_merger_finish(merger);
}

POOL_TEST(frames, a_language_is_stored_and_keeps_frames_apart)
{
    hpa_profile *python = profile_from(pool, "main 1\n");
    python->frames.items[0].language = HPA_LANGUAGE_PYTHON;
    const hpa_profile *sum =
        through_format(pool, sum_of(pool, python, profile_from(pool, "main 2\n")), "hpz", NULL);
    cr_assert_eq(sum->frames.count, 2);
    cr_assert_eq(sum->frames.items[0].language, HPA_LANGUAGE_PYTHON);
    cr_assert_eq(sum->frames.items[1].language, HPA_LANGUAGE_UNKNOWN);
}

POOL_TEST(frames, a_module_offset_is_not_an_address)
{
    hpa_profile *profile = profile_from(pool, "main 1\n");
    uint64_t offset = 0;
    cr_assert_not(hpa_stack_module_offset(profile, 0, 0, &offset));
    profile->frames.items[0] = (hpa_frame){.module = "app", .offset = 0x1234, .has_offset = true};
    hpa_location location;
    cr_assert(hpa_stack_frame(profile, 0, 0, &location) && location.address == 0);
    cr_assert(hpa_stack_module_offset(profile, 0, 0, &offset) && offset == 0x1234);
}

POOL_TEST(formats, traits_last_through_hpz_and_a_sum_of_one_format)
{
    const hpa_profile *leaks = through_format(pool, profile_from(pool, LEAK_REPORT), "hpz", NULL);
    cr_assert(leaks->format_traits.starts_in_interceptor);
    cr_assert(sum_of(pool, leaks, leaks)->format_traits.starts_in_interceptor);
    const hpa_profile *other = profile_from(pool, "= Start\n@ [0x10] + 0x20 0x8\n");
    cr_assert_not(sum_of(pool, leaks, other)->format_traits.starts_in_interceptor);
}

POOL_TEST(formats, advice_names_each_profiler_that_records_a_metric)
{
    cr_assert_str_eq(hpa_profilers_recording(pool, HPA_TOTAL_BYTES),
                     "`hpanalyze run`, DHAT, Go, gperftools, heaptrack, jemalloc's prof_accum, "
                     "memray, mpatrol or mtrace");
    for (hpa_metric metric = 0; metric < HPA_METRICS; metric++)
        cr_assert_str_not_empty(hpa_profilers_recording(pool, metric));
}
