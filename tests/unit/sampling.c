/* The variance of estimates, against its formula and against simulated sampling. */
#include "support.h"

#include "measure/uncertainty.h"

#include <math.h>

static hpa_profile *sampled_dump(hpa_pool *pool, uint64_t period, const char *records)
{
    return profile_from(pool, hpa_format(pool,
                                         "heap profile: 1: 1 [1: 1] @ heap_v2/%" PRIu64
                                         "\n%sMAPPED_LIBRARIES:\n",
                                         period, records));
}

static double margin_of(hpa_pool *pool, const hpa_profile *profile, hpa_metric metric)
{
    hpa_measure measure = hpa_measure_metric(pool, default_selection(pool, profile), metric);
    return hpa_margin(hpa_total_variance(&measure));
}

POOL_TEST(sampling, a_hundred_small_samples_are_good_to_a_fifth)
{
    const hpa_profile *profile = sampled_dump(pool, 1 << 20, "100: 1600 [100: 1600] @ 0x10\n");
    for (hpa_metric metric = HPA_END_BYTES; metric <= HPA_END_BLOCKS; metric++)
        cr_assert_float_eq(margin_of(pool, profile, metric) / (double)profile->totals[metric],
                           0.196, 1e-4);
}

POOL_TEST(sampling, a_block_of_many_periods_is_certain)
{
    const hpa_profile *profile = sampled_dump(pool, 1024, "1: 1048576 [1: 1048576] @ 0x10\n");
    cr_assert_lt(margin_of(pool, profile, HPA_END_BYTES), 0.5);
}

POOL_TEST(sampling, an_exact_profile_has_no_margin)
{
    cr_assert_eq(margin_of(pool, sample_profile(pool, "gperftools/exact.0001.heap"), HPA_END_BYTES),
                 0);
}

POOL_TEST(sampling, the_margin_holds_the_truth_95_times_in_100)
{
    enum { PERIOD = 4096, TRIALS = 600, DICE = 1 << 30 };
    static const struct {
        uint64_t size, blocks;
    } HEAP[] = {{64, 2000}, {3000, 60}, {9000, 30}};
    uint64_t seed = 1, truth = 0, held = 0;
    for (size_t i = 0; i < HPA_COUNT(HEAP); i++)
        truth += HEAP[i].size * HEAP[i].blocks;
    for (int trial = 0; trial < TRIALS; trial++) {
        hpa_pool *scratch = hpa_pool_new(pool);
        hpa_buffer records = {0};
        for (size_t i = 0; i < HPA_COUNT(HEAP); i++) {
            double chance = 1 - exp(-(double)HEAP[i].size / PERIOD);
            for (uint64_t block = 0; block < HEAP[i].blocks; block++)
                if ((double)random_below(&seed, DICE) < chance * DICE)
                    hpa_append_format(scratch, &records, "1: %" PRIu64 " [0: 0] @ 0x10\n",
                                      HEAP[i].size);
        }
        const hpa_profile *profile =
            sampled_dump(scratch, PERIOD, hpa_buffer_string(scratch, &records));
        held += fabs((double)profile->totals[HPA_END_BYTES] - (double)truth)
                <= margin_of(scratch, profile, HPA_END_BYTES);
        hpa_pool_free(scratch);
    }
    cr_assert(held >= TRIALS * 92 / 100 && held <= TRIALS * 98 / 100, "%" PRIu64, held);
}
