#include "transform/merge.h"

#include "generate.h"

static const hpa_profile *merged(hpa_pool *pool, const hpa_profile *const *inputs,
                                 const char *const *names, size_t count)
{
    hpa_merger *merger = hpa_merger_new(pool, &(hpa_limits){0}, names != NULL);
    for (size_t i = 0; i < count; i++)
        hpa_merger_add(merger, inputs[i], names ? names[i] : "input");
    return hpa_merger_finish(merger);
}

static const hpa_profile *sum_of(hpa_pool *pool, const hpa_profile *a, const hpa_profile *b)
{
    return merged(pool, (const hpa_profile *[]){a, b}, NULL, 2);
}

POOL_TEST(merge, adds_up_equal_stacks)
{
    const hpa_profile *sum = sum_of(pool, profile_from(pool, "main;a 1\nmain;b 2\n"),
                                    profile_from(pool, "main;c 4\nmain;a 8\n"));
    cr_assert_eq(sum->records.count, 3);
    cr_assert_eq(sum->coverage.merged, 2);
    cr_assert_str_eq(describe_stacks(pool, sum, HPA_TOTAL_BYTES, NULL),
                     "main;a 9\nmain;b 2\nmain;c 4\n");
}

POOL_TEST(merge, drops_what_does_not_add_up)
{
    const hpa_profile *dhat = sample_profile(pool, "dhat/access.json"),
                      *massif = sample_profile(pool, "massif/default.massif");
    const hpa_profile *sum = sum_of(pool, dhat, dhat);
    cr_assert_eq(sum->metrics, dhat->metrics & ~(HPA_BIT(HPA_MAX_BYTES) | HPA_BIT(HPA_MAX_BLOCKS)));
    cr_assert(!sum->accesses.count && !sum->coverage.pid);
    sum = sum_of(pool, massif, dhat);
    cr_assert(sum->metrics == HPA_BIT(HPA_PEAK_BYTES) && !sum->snapshots.count);
}

POOL_TEST(merge, keeps_sizes_only_of_one_kind)
{
    const hpa_profile *classes = sample_profile(pool, "mpatrol/forest.out"),
                      *exact = sample_profile(pool, "mpatrol-trace/forest.trace");
    const hpa_profile *sum = sum_of(pool, classes, classes);
    cr_assert(sum->sizes.count == classes->sizes.count && sum->bins.count == classes->bins.count);
    cr_assert_eq(sum->bins.items[0].usage.total_bytes,
                 2 * classes->bins.items[0].usage.total_bytes);
    sum = sum_of(pool, classes, exact);
    cr_assert(!sum->sizes.count && !sum->bins.count && !hpa_knows(sum, HPA_FACT_EXACT_SIZES));
}

POOL_TEST(merge, a_root_outlasts_the_cut_at_main)
{
    const hpa_profile *input = profile_from(pool, "__libc_start_main;main;f;malloc 5\n");
    const hpa_selection *selection = default_selection(
        pool, merged(pool, (const hpa_profile *[]){input, input}, (const char *[]){"x", "y"}, 2));
    cr_assert_eq(selection->rows.items[1].depth, 3);
    cr_assert_eq(hpa_symbol_at(selection, &selection->rows.items[1], 1),
                 symbol_named(selection, "main"));
    cr_assert_eq(hpa_symbol_at(selection, &selection->rows.items[1], 2),
                 symbol_named(selection, "y"));
}

static void assert_same_sum(hpa_pool *pool, const hpa_profile *a, const hpa_profile *b,
                            bool in_order)
{
    cr_assert_eq(a->metrics, b->metrics);
    cr_assert(a->records.count == b->records.count && a->sizes.count == b->sizes.count);
    cr_assert_arr_eq(a->facts, b->facts, sizeof a->facts);
    for (hpa_metric metric = 0; metric < HPA_STORED_METRICS; metric++)
        if (hpa_has(a, metric))
            cr_assert_str_eq(describe_stacks(pool, a, metric, NULL),
                             describe_stacks(pool, b, metric, NULL));
    if (in_order)
        cr_assert_str_eq(describe_profile(pool, a), describe_profile(pool, b));
}

static void check_stages(hpa_pool *pool, const hpa_profile *const *inputs, const char *const *names,
                         bool in_order)
{
    const hpa_profile *whole = merged(pool, inputs, names, 3);
    for (hpa_metric metric = 0; metric < HPA_STORED_METRICS; metric++)
        if (hpa_has(whole, metric))
            cr_assert_eq(whole->totals[metric], inputs[0]->totals[metric]
                                                    + inputs[1]->totals[metric]
                                                    + inputs[2]->totals[metric]);
    const char *const *later_names = names ? names + 1 : NULL;
    const hpa_profile *left[] = {through_format(pool, merged(pool, inputs, names, 2), "hpz", NULL),
                                 inputs[2]};
    const hpa_profile *right[] = {inputs[0], merged(pool, inputs + 1, later_names, 2)};
    assert_same_sum(pool, merged(pool, left, later_names, 2), whole, in_order);
    assert_same_sum(pool, merged(pool, right, names, 2), whole, in_order);
}

POOL_TEST(merge, is_associative)
{
    static const char *const NAMES[] = {"a", "b", "c"};
    for (uint64_t seed = 0; seed < 240; seed++) {
        hpa_pool *scratch = hpa_pool_new(pool);
        bool is_mixed = seed % 4 >= 2;
        const hpa_profile *inputs[3];
        /* These four shapes all have the unfreed memory in common. */
        for (uint64_t i = 0, state = seed << 8; i < HPA_COUNT(inputs); i++)
            inputs[i] = generate_profile(
                scratch, seed + i % 2,
                is_mixed ? SHAPE_POINTS + random_below(&state, 4) : seed / 4 % SHAPES, true);
        check_stages(scratch, inputs, seed % 2 ? NAMES : NULL, !is_mixed);
        hpa_pool_free(scratch);
    }
}

POOL_TEST(merge, does_not_grow_with_the_number_of_inputs)
{
    const hpa_profile *input = generate_profile(pool, 5, SHAPE_TRACE, false), *inputs[1000];
    for (size_t i = 0; i < HPA_COUNT(inputs); i++)
        inputs[i] = input;
    const hpa_profile *sum = merged(pool, inputs, NULL, HPA_COUNT(inputs));
    cr_assert_eq(sum->totals[HPA_TOTAL_BYTES], 1000 * input->totals[HPA_TOTAL_BYTES]);
    cr_assert_leq(sum->records.count, input->records.count);
    cr_assert_leq(sum->sizes.capacity, 8 * input->sizes.count);
}
