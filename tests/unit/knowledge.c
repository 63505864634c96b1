/* What selections keep with a profile, the rules of a frame's language, and a wrapper's lines. */
#include "support.h"

#include "model/frame_label.h"

#include <pthread.h>

/* Adds a record. `labels` has Valgrind's labels from the allocation outward, each on a line. */
static void add_stack(hpa_pool *pool, hpa_profile *profile, const char *labels)
{
    hpa_ids stack = {0};
    for (hpa_text rest = hpa_text_of(labels), label; hpa_take_field(&rest, "\n", &label);)
        HPA_PUSH(pool, stack, hpa_intern_frame(profile, hpa_parse_frame_label(profile, label)));
    hpa_charge(profile, hpa_append_record(profile, hpa_record_of(&stack)), HPA_TOTAL_BYTES, 64);
}

static const char *site(hpa_pool *pool, const hpa_profile *profile, hpa_select_options options)
{
    const hpa_selection *selection = hpa_select(pool, profile, &options);
    return selection->symbols.items[hpa_symbol_at(selection, selection->rows.items, 0)].bare;
}

#define SITE(...) site(pool, profile, (hpa_select_options){__VA_ARGS__})
#define ONE(pattern)                                                                               \
    {                                                                                              \
        (const char *[]){pattern}, 1, 1                                                            \
    }

static const char WRAPPED[] = "main;run;load;safe_malloc;malloc 10\n";

POOL_TEST(knowledge, is_shared_by_selections_and_outlives_the_first)
{
    const hpa_profile *profile = profile_from(pool, WRAPPED);
    hpa_pool *first = hpa_pool_new(pool);
    const hpa_wrappers *wrappers = default_selection(first, profile)->wrappers;
    hpa_pool_free(first);
    cr_assert_eq(hpa_select(pool, profile, &(hpa_select_options){.focus = ONE("run")})->wrappers,
                 wrappers);
    cr_assert_str_eq(wrappers->all.items[0].name, "safe_malloc");
}

POOL_TEST(knowledge, does_not_carry_one_selections_options_into_the_next)
{
    const hpa_profile *profile = profile_from(pool, WRAPPED);
    for (int round = 0; round < 2; round++) {
        cr_expect_str_eq(SITE(.hide = ONE("load")), "run");
        cr_expect_str_eq(SITE(.depth = 0), "load");
        cr_expect_str_eq(SITE(.keep_fns = ONE("safe_malloc")), "safe_malloc");
        cr_expect_str_eq(SITE(.alloc_fns = ONE("run")), "main");
        cr_expect_str_eq(SITE(.wrappers = hpa_wrappers_new(pool)), "safe_malloc");
        cr_expect_str_eq(SITE(.keep_allocators = true), "malloc");
    }
}

POOL_TEST(knowledge, follows_a_change_of_the_profile)
{
    hpa_profile *profile = hpa_profile_new(pool, &(hpa_limits){0});
    add_stack(pool, profile, "0x1: malloc\n0x2: safe_malloc (a.c:1)\n0x3: load (a.c:9)");
    cr_expect_str_eq(SITE(.depth = 0), "load");
    profile->frames.items[1].function = hpa_profile_string(profile, hpa_text_of("parse"));
    cr_expect_str_eq(SITE(.depth = 0), "parse");
}

typedef struct {
    const hpa_profile *profile;
    const hpa_wrappers *wrappers;
    uint32_t folded;
} racer;

static void *select_in_thread(void *argument)
{
    racer *self = argument;
    hpa_selection *selection = hpa_selection_new(self->profile, NULL, NULL);
    self->wrappers = selection->wrappers;
    self->folded = selection->rows.items[0].folded;
    hpa_selection_free(selection);
    return NULL;
}

POOL_TEST(knowledge, is_the_same_for_threads_that_race_to_the_first_selection)
{
    enum { THREADS = 4 };
    for (int round = 0; round < 20; round++) {
        const hpa_profile *profile = profile_from(pool, WRAPPED);
        pthread_t threads[THREADS];
        racer racers[THREADS];
        for (int i = 0; i < THREADS; i++) {
            racers[i] = (racer){.profile = profile};
            cr_assert_eq(pthread_create(&threads[i], NULL, select_in_thread, &racers[i]), 0);
        }
        for (int i = 0; i < THREADS; i++) {
            pthread_join(threads[i], NULL);
            cr_expect_eq(racers[i].folded, 2);
            cr_expect_eq(racers[i].wrappers, racers[0].wrappers);
        }
    }
}

POOL_TEST(knowledge, is_whole_after_any_allocation_has_failed)
{
    bool has_failed = true;
    for (uint64_t number = 1; has_failed; number++) {
        hpa_pool *scratch = hpa_pool_new(pool);
        const hpa_profile *profile = profile_from(scratch, WRAPPED);
        fail_allocation(number);
        hpa_selection *selection = hpa_selection_new(profile, NULL, NULL);
        has_failed = fail_allocation(0);
        cr_assert_eq(has_failed, !selection);
        hpa_selection_free(selection);
        cr_assert_str_eq(site(scratch, profile, (hpa_select_options){0}), "load");
        hpa_pool_free(scratch);
    }
}

/* The site of a stack whose innermost frame is in hashtable.h, a header of the C++ library. */
static const char *site_in(hpa_pool *pool, hpa_language language, const char *file_of_caller)
{
    hpa_profile *profile = hpa_profile_new(pool, &(hpa_limits){0});
    add_stack(pool, profile,
              hpa_format(pool, "0x2: insert (hashtable.h:5)\n0x3: load (%s:9)", file_of_caller));
    profile->frames.items[0].language = (uint8_t)language;
    return SITE(.depth = 0);
}

POOL_TEST(languages, are_inferred_only_where_a_frame_has_none)
{
    cr_expect_str_eq(site_in(pool, HPA_LANGUAGE_UNKNOWN, "a.c"), "insert");
    cr_expect_str_eq(site_in(pool, HPA_LANGUAGE_UNKNOWN, "a.cpp"), "load");
    cr_expect_str_eq(site_in(pool, HPA_LANGUAGE_C, "a.cpp"), "insert");
    cr_expect_str_eq(site_in(pool, HPA_LANGUAGE_CXX, "a.c"), "load");
}

/* An allocator's name has just the 4 points that fold it, and four lines cost 2 of them. */
POOL_TEST(wrappers, a_function_that_allocates_from_four_lines_is_a_site)
{
    hpa_profile *profile = hpa_profile_new(pool, &(hpa_limits){0});
    for (unsigned line = 1; line <= 4; line++) {
        add_stack(pool, profile,
                  hpa_format(pool, "0x1: malloc\n0x2%u: safe_malloc (a.c:%u)\n0x3: load (a.c:9)",
                             line, line));
        cr_expect_str_eq(SITE(.depth = 0), line < 4 ? "load" : "safe_malloc");
    }
}
