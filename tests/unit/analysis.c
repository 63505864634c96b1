#include "support.h"

#include "analysis/blame.h"
#include "analysis/tree.h"
#include "measure/spacetime.h"
#include "measure/usage.h"
#include "model/units.h"

static hpa_measure usual_measure(hpa_pool *pool, const char *content)
{
    return hpa_measure_chosen(default_selection(pool, profile_from(pool, content))->pool,
                              default_selection(pool, profile_from(pool, content)),
                              &(hpa_measure_choice){0});
}

POOL_TEST(blame, counts_a_recursive_function_and_its_edges_once)
{
    hpa_measure measure = usual_measure(pool, "main;walk;walk;walk 100\nmain;walk;leaf 20\n");
    hpa_blame_entry walk =
        hpa_blame_of(&measure).functions[symbol_named(measure.selection, "walk")];
    cr_assert(walk.total == 120 && walk.self == 100);
    cr_assert(walk.caller_count == 2 && walk.callers[0]->value == 120
              && walk.callers[1]->value == 100);
    cr_assert_eq(walk.callees[1]->function->id, symbol_named(measure.selection, "leaf"));
}

POOL_TEST(blame, gives_a_recursive_function_of_a_dump_its_true_size)
{
    const hpa_selection *selection =
        hpa_select(pool, sample_profile(pool, "tracemalloc/indexer-line.txt.zst"),
                   &(hpa_select_options){.keep_allocators = true});
    hpa_measure measure = hpa_measure_metric(selection->pool, selection, HPA_END_BYTES);
    hpa_blame_entry entry =
        hpa_blame_of(&measure).functions[symbol_named(selection, "search::build_tree")];
    cr_assert(entry.total == 130944 && entry.total_blocks == 2046);
}

static const char *outline(hpa_pool *pool, const hpa_measure *measure, hpa_tree_options options)
{
    const hpa_tree_result *tree = hpa_tree_of(pool, measure, options);
    hpa_buffer text = {0};
    HPA_EACH (node, tree->entries) {
        hpa_append_format(pool, &text, "%*s%" PRIu64, (int)node->level, "", node->value);
        for (uint32_t i = 0; i < node->frame_count; i++)
            hpa_append_item(pool, &text, " ",
                            measure->selection->symbols.items[node->frames[i]->id].shown);
        if (node->count)
            hpa_append_format(pool, &text, " +%zu", node->count);
        hpa_append_string(pool, &text, "\n");
    }
    return hpa_buffer_string(pool, &text);
}

POOL_TEST(tree, collapses_runs_and_folds_what_is_small)
{
    hpa_measure measure =
        usual_measure(pool, "main;a;b;c 60\nmain;d;c 30\nmain;a 7\nmain;x 2\nmain;y 1\n");
    cr_expect_str_eq(outline(pool, &measure, (hpa_tree_options){.threshold = 5}),
                     "100\n 90 c\n  60 b a main\n  30 d main\n 7 a main\n 3 +2\n");
    cr_expect_str_eq(outline(pool, &measure, (hpa_tree_options){.top_down = true, .top = 2}),
                     "100 main\n 67 a\n  60 b c\n  7\n 30 d c\n 3 +2\n");
}

#define SNAPSHOT(number, time, heap, tree)                                                         \
    "snapshot=" #number "\ntime=" #time "\nmem_heap_B=" #heap                                      \
    "\nmem_heap_extra_B=10\nmem_stacks_B=0\nheap_tree=" #tree "\n"

POOL_TEST(tree, names_the_threshold_top_down_as_blame_does)
{
    hpa_measure measure = usual_measure(
        pool,
        "cmd: a\ntime_unit: i\n" SNAPSHOT(
            0, 0, 9,
            peak) "n1: 9 root\n n2: 9 0x1: f\n  n0: 6 0x2: main\n  n0: 3 in 2 places, all below\n");
    cr_expect_str_eq(outline(pool, &measure, (hpa_tree_options){.top_down = true}),
                     "9\n 6 main f\n 3 (below the profiler's threshold) f\n");
}

/* The middle snapshot is taken to be half f and half g. Each end weighs 5 ticks, the middle 10. */
POOL_TEST(spacetime, is_spread_over_the_stacks_of_the_nearest_trees)
{
    const hpa_selection *selection = default_selection(
        pool, profile_from(
                  pool, "cmd: a\ntime_unit: i\n" SNAPSHOT(
                            0, 0, 100,
                            detailed) "n1: 100 root\n n0: 100 0x1: f\n" SNAPSHOT(1, 10, 400, empty)
                            SNAPSHOT(2, 20, 300, detailed) "n1: 300 root\n n0: 300 0x2: g\n"));
    hpa_spacetime whole = hpa_spacetime_of(pool, selection);
    cr_expect(whole.heap == 6000 && whole.extra == 200 && whole.duration == 20);
    hpa_measure measure = hpa_measure_metric(selection->pool, selection, HPA_SPACETIME);
    cr_expect_eq((double)measure.values[0] * measure.scale, 500 + 2000);
    cr_expect_eq((double)measure.values[1] * measure.scale, 1500 + 2000);
}

POOL_TEST(spacetime, may_pass_64_bits)
{
    const hpa_selection *selection = default_selection(
        pool, profile_from(pool, "cmd: a\ntime_unit: i\n" SNAPSHOT(0, 0, 1099511627776, empty)
                                     SNAPSHOT(1, 1099511627776, 1099511627776, empty)));
    hpa_measure measure = hpa_measure_metric(selection->pool, selection, HPA_SPACETIME);
    cr_expect_eq((double)measure.total * measure.scale, 0x1p80);
    cr_expect_eq(measure.values[selection->rows.count - 1], measure.total);
}

POOL_TEST(bins, widen_to_powers_of_two_and_an_open_end)
{
    hpa_bins bins = hpa_bins_of(
        default_selection(
            pool,
            profile_from(pool, "0x1 0\n0x2 1\n0x3 3\n0x4 4\n0x5 5\n0x6 70\n0x7 100\n0x8 900\n"))
            ->pool,
        default_selection(
            pool,
            profile_from(pool, "0x1 0\n0x2 1\n0x3 3\n0x4 4\n0x5 5\n0x6 70\n0x7 100\n0x8 900\n")));
    hpa_widen_bins(pool, &bins, true, 100);
    static const uint64_t EXPECTED[][3] = {{0, 0, 0}, {1, 1, 1},    {3, 4, 7},
                                           {5, 8, 5}, {65, 99, 70}, {100, HPA_OPEN_ENDED, 1000}};
    cr_assert_eq(bins.rows.count, HPA_COUNT(EXPECTED));
    for (size_t i = 0; i < bins.rows.count; i++) {
        const hpa_size_row *bin = &bins.rows.items[i];
        cr_expect(bin->min == EXPECTED[i][0] && bin->max == EXPECTED[i][1]
                      && bin->usage.end_bytes == EXPECTED[i][2],
                  "bin %zu", i);
    }
}

POOL_TEST(units, are_spelt_and_read)
{
    cr_expect_str_eq(hpa_size(pool, 1023), "1023 B");
    cr_expect_str_eq(hpa_size(pool, 1048575), "1.00 MiB");
    cr_expect_str_eq(hpa_grouped(pool, UINT64_MAX), "18,446,744,073,709,551,615");
    uint64_t size;
    cr_expect(hpa_parse_size(hpa_text_of("1.5 MiB"), &size) && size == 1572864);
    cr_expect(hpa_parse_size(hpa_text_of("2kB"), &size) && size == 2000);
    cr_expect(hpa_parse_size(hpa_text_of("18446744073709551615"), &size) && size == UINT64_MAX);
    cr_expect(!hpa_parse_size(hpa_text_of("16EiB"), &size)
              && !hpa_parse_size(hpa_text_of("1,5MB"), &size)
              && !hpa_parse_size(hpa_text_of("-1"), &size));
}

POOL_TEST(map, agrees_with_an_array_under_random_changes)
{
    enum { KEYS = 500 };
    hpa_map map = {0};
    uint32_t plus_one[KEYS] = {0};
    uint64_t seed = 7;
    for (uint32_t step = 0; step < 20000; step++) {
        uint64_t key = random_below(&seed, KEYS);
        if (random_below(&seed, 2)) {
            plus_one[key] = plus_one[key] ? plus_one[key] : step + 1;
            cr_assert_eq(hpa_map_put(pool, &map, key, step), plus_one[key] - 1);
        } else {
            cr_assert_eq(hpa_map_remove(&map, key), plus_one[key] - 1);
            plus_one[key] = 0;
        }
    }
}
