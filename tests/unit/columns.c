/* Further columns, mappings, labels and metadata, on their way through merge and rebuild. */
#include "generate.h"
#include "model/column.h"
#include "model/labels.h"
#include "model/mapping.h"
#include "transform/merge.h"
#include "transform/rebuild.h"

static const char *label_value(const hpa_profile *profile, hpa_labels_id id, const char *key)
{
    hpa_label_set labels = hpa_labels_of(profile, id);
    HPA_EACH (label, labels)
        if (hpa_same(label->key, key))
            return label->value;
    return NULL;
}

static hpa_merger *merger_of(hpa_pool *pool, const hpa_profile *a, const hpa_profile *b)
{
    hpa_merger *merger = hpa_merger_new(pool, &(hpa_limits){0}, false);
    hpa_merger_add(merger, a, "a");
    hpa_merger_add(merger, b, "b");
    return merger;
}

/* The bytes of a column on the stacks of tenant "blue" whose site is in a module with a build id.
 */
static uint64_t marked_bytes(hpa_pool *pool, const hpa_profile *profile, const char *column)
{
    hpa_metric metric = hpa_column_named(pool, profile, hpa_text_of(column));
    uint64_t sum = 0;
    for (hpa_stack_id id = 0; id < profile->records.count; id++) {
        const hpa_record *record = &profile->records.items[id];
        if (!record->depth || !hpa_same(label_value(profile, record->labels, "tenant"), "blue"))
            continue;
        const hpa_mapping *mapping =
            hpa_mapping_of(profile, profile->frames.items[record->frames[0]].mapping);
        sum += mapping && mapping->build_id ? hpa_record_value(profile, id, metric) : 0;
    }
    return sum;
}

POOL_TEST(columns, merge_matches_them_by_name_and_keeps_labels_and_mappings)
{
    uint64_t seen = 0;
    for (uint64_t seed = 0; seed < 20; seed++) {
        const hpa_profile *a = generate_sampled_profile(pool, seed),
                          *b = generate_sampled_profile(pool, seed + 1),
                          *sum = hpa_merger_finish(merger_of(pool, a, b));
        uint64_t expected = marked_bytes(pool, a, "resident") + marked_bytes(pool, b, "resident");
        cr_assert_eq(marked_bytes(pool, sum, "resident"), expected);
        seen += expected;
    }
    cr_assert_gt(seen, 0);
}

POOL_TEST(columns, a_sum_has_the_coarser_precision_and_the_metadata_in_common)
{
    const hpa_profile *sum = hpa_merger_finish(
        merger_of(pool, generate_sampled_profile(pool, 0), generate_sampled_profile(pool, 1)));
    cr_assert_eq(sum->headers[HPA_END_BYTES].precision.amount, 8192);
    cr_assert_str_eq(hpa_metric_of(sum, HPA_END_BYTES)->title, "In use");
    cr_assert_str_eq(hpa_metadata(sum, "branch"), "main");
    cr_assert_null(hpa_metadata(sum, "commit"));
}

POOL_TEST(columns, a_sum_with_one_estimate_is_an_estimate)
{
    hpa_merger *merger = merger_of(pool, generate_profile(pool, 1, SHAPE_DUMP, false),
                                   generate_sampled_profile(pool, 0));
    const hpa_profile *sum = hpa_merger_finish(merger);
    cr_assert(hpa_is_estimate(sum, HPA_END_BYTES));
    cr_assert_str_eq(hpa_metric_of(sum, HPA_END_BYTES)->title, "Unfreed");
    cr_assert(strstr(hpa_merger_remark(merger), "every input: swapped, resident"));
}

POOL_TEST(columns, rebuild_keeps_them_with_labels_mappings_and_metadata)
{
    for (uint64_t seed = 0; seed < 20; seed++) {
        const hpa_profile *profile = generate_sampled_profile(pool, seed);
        const hpa_profile *copy = hpa_rebuild(
            pool, hpa_select(pool, profile, &(hpa_select_options){.keep_allocators = true}));
        cr_assert_eq(marked_bytes(pool, copy, "swapped"), marked_bytes(pool, profile, "swapped"));
        cr_assert(hpa_is_estimate(copy, hpa_find_column(copy, hpa_text_of("swapped"))));
        cr_assert_eq(copy->mappings.count, profile->mappings.count);
        cr_assert_str_eq(hpa_metadata(copy, "branch"), "main");
    }
}

POOL_TEST(columns, a_further_one_needs_room_and_a_name_of_its_own)
{
    hpa_profile *profile = profile_from(pool, "main 1\n");
    cr_assert_eq(hpa_add_column(profile, (hpa_metric_info){.name = "end-bytes"}), HPA_NO_METRIC);
    for (hpa_metric metric = HPA_METRICS; metric <= HPA_COLUMNS; metric++)
        cr_assert_eq(
            hpa_add_column(profile, (hpa_metric_info){.name = hpa_format(pool, "c%u", metric)}),
            metric < HPA_COLUMNS ? metric : HPA_NO_METRIC);
}

POOL_TEST(columns, labels_are_one_set_in_any_order)
{
    hpa_profile *profile = profile_from(pool, "main 1\n");
    hpa_labels_id id = hpa_intern_labels(profile, (hpa_label[]){{"a", "1"}, {"b", "2"}}, 2);
    cr_assert_eq(hpa_intern_labels(profile, (hpa_label[]){{"b", "2"}, {"a", "1"}}, 2), id);
    cr_assert_neq(hpa_intern_labels(profile, (hpa_label[]){{"a", "2"}, {"b", "1"}}, 2), id);
    cr_assert_str_eq(label_value(profile, id, "b"), "2");
}
