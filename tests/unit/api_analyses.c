/* The analyses, through the public header alone. */
#include "leak_check.h"

#include <fcntl.h>
#include <hpanalyze/hpanalyze.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* From AddressSanitizer, under which these tests run. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
size_t __sanitizer_get_current_allocated_bytes(void) __attribute__((weak));

#define OLD HPA_TESTDATA "/regression/old.massif"
#define NEW HPA_TESTDATA "/regression/new.massif"

static const char STACKS[] = "main;load;parse 60\nmain;load 30\nmain;save 10\n";

/* Takes names and values in turn, up to a NULL name. */
static hpa_options *options_of(const char *const *settings)
{
    hpa_error error;
    hpa_options *options = hpa_options_new(&error);
    for (; *settings; settings += 2)
        cr_assert(hpa_options_set(options, settings[0], settings[1], &error), "%s", error.message);
    return options;
}
#define OPTIONS(...) options_of((const char *[]){__VA_ARGS__, NULL})

static hpa_profile *small_profile(void)
{
    hpa_options *options = OPTIONS("input-metric", "end-bytes");
    int ends[2];
    cr_assert(pipe(ends) == 0 && write(ends[1], STACKS, strlen(STACKS)) > 0 && close(ends[1]) == 0);
    hpa_profile *profile = hpa_profile_read_descriptor(ends[0], "stacks", options, NULL);
    close(ends[0]);
    hpa_options_free(options);
    cr_assert(profile && !hpa_profile_warning(profile, 0));
    return profile;
}

CHECKED_TEST(api, names_the_summarys_first_site)
{
    int descriptor = open(NEW, O_RDONLY);
    hpa_profile *profile = hpa_profile_read_descriptor(descriptor, "new", NULL, NULL);
    cr_assert_eq(close(descriptor), 0);
    hpa_selection *selection = hpa_selection_new(profile, NULL, NULL);
    hpa_sites_result *sites = hpa_sites_new(selection, NULL, NULL);
    const hpa_site_entry *site = hpa_sites_at(sites, 0);
    cr_assert_str_eq(site->function->short_name, "search::Cache::insert");
    cr_assert_str_eq(site->cause->called_from, "load_index < main");
    cr_assert_str_eq(site->measured->metric, "peak-bytes");
    cr_assert_str_eq(hpa_profile_metric_property(profile, 0, "name"), "peak-bytes");
    cr_assert_str_eq(hpa_profile_metric_property(profile, 0, "precision"), "threshold");
    cr_assert_null(hpa_profile_metric_property(profile, 2, "name"));
    uint64_t sum = 0;
    for (size_t i = 0; (site = hpa_sites_at(sites, i)); i++)
        sum += site->value;
    cr_assert_eq(sum, 1521880);
    hpa_sites_free(sites);
    hpa_selection_free(selection);
    hpa_profile_free(profile);
}

CHECKED_TEST(api, lists_the_owners_with_their_chains)
{
    hpa_profile *profile = hpa_profile_read(NEW, NULL);
    hpa_selection *selection = hpa_selection_new(profile, NULL, NULL);
    hpa_owners_result *owners = hpa_owners_new(selection, NULL, NULL);
    const hpa_owner_entry *part = hpa_owners_at(owners, 1);
    cr_assert(part->level == 1 && part->depth == 3 && !part->chain[3]);
    cr_assert_str_eq(part->function->short_name, "search::Cache::insert");
    cr_assert_str_eq(part->chain[0]->short_name, "main");
    cr_assert_eq(part->chain[1]->id, hpa_owners_at(owners, 0)->function->id);
    cr_assert_null(hpa_owners_at(owners, 5));
    hpa_owners_free(owners);
    hpa_selection_free(selection);
    hpa_profile_free(profile);
}

CHECKED_TEST(api, blames_and_builds_a_tree_after_its_options_are_gone)
{
    hpa_profile *profile = small_profile();
    hpa_options *options = OPTIONS("ignore", "^save$", "top-down", NULL, "sort", "name");
    hpa_selection *selection = hpa_selection_new(profile, options, NULL);
    hpa_blame_result *blame = hpa_blame_new(selection, options, NULL);
    hpa_tree_result *tree = hpa_tree_new(selection, options, NULL);
    hpa_options_free(options);

    const hpa_blame_entry *load = hpa_blame_at(blame, 1);
    cr_assert_str_eq(load->function->name, "load");
    cr_assert(load->self == 30 && load->total == 90 && !hpa_blame_at(blame, 4));
    cr_assert_str_eq(load->callees[0]->function->name, "parse");
    cr_assert(load->callees[0]->value == 60 && !load->callees[1] && !load->callers[1]);
    const hpa_tree_entry *trunk = hpa_tree_at(tree, 0), *own = hpa_tree_at(tree, 2);
    cr_assert_str_eq(trunk->frames[1]->name, "load");
    cr_assert(trunk->value == 90 && !trunk->frames[2] && own->level == 1 && own->value == 30);
    cr_assert_str_eq(own->kind, "self");
    hpa_tree_free(tree);
    hpa_blame_free(blame);
    hpa_selection_free(selection);
    hpa_profile_free(profile);
}

CHECKED_TEST(api, compares_and_judges_two_runs)
{
    hpa_options *options = OPTIONS("max-growth", "peak-bytes=5%", "max", "peak-bytes=2MiB");
    hpa_profile *profiles[] = {hpa_profile_read_path(OLD, options, NULL),
                               hpa_profile_read_path(NEW, options, NULL)};
    for (int side = 0; side < 2; side++)
        cr_assert(hpa_options_learn_allocators(options, profiles[side], NULL));
    hpa_selection *old = hpa_selection_new(profiles[0], options, NULL),
                  *newer = hpa_selection_new(profiles[1], options, NULL);
    const hpa_selection *runs[] = {old, newer};
    hpa_diff_result *diff = hpa_diff_new(runs, 1, runs + 1, 1, options, NULL);
    hpa_check_result *check = hpa_check_new(runs, 1, runs + 1, 1, options, NULL);
    hpa_error error;
    cr_assert_null(hpa_check_new(NULL, 0, runs + 1, 1, options, &error));
    cr_assert_str_eq(error.message, "--max-growth needs a baseline");
    hpa_options_free(options);

    cr_assert_eq(hpa_diff_at(diff, 0)->new_total, 1521880);
    const hpa_diff_entry *largest = hpa_diff_at(diff, 1);
    cr_assert_str_eq(largest->new_function->short_name, "search::Cache::insert");
    cr_assert_str_eq(largest->status, "grew");
    cr_assert_str_eq(largest->cause->caller, "search::load_index");
    cr_assert(hpa_check_at(check, 0)->is_kept && hpa_check_at(check, 1)->is_exceeded);
    cr_assert_str_eq(hpa_check_at(check, 1)->budget, "max-growth peak-bytes=5%");
    cr_assert_null(hpa_check_at(check, 2));
    hpa_check_free(check);
    hpa_diff_free(diff);
    hpa_selection_free(newer);
    hpa_selection_free(old);
    hpa_profile_free(profiles[1]);
    hpa_profile_free(profiles[0]);
}

CHECKED_TEST(api, merges_and_tells_what_a_file_loses)
{
    hpa_merge *merge = hpa_merge_new(NULL, NULL);
    cr_assert_null(hpa_merge_finish(merge, NULL));
    for (int i = 0; i < 2; i++) {
        hpa_profile *profile = hpa_profile_read(HPA_TESTDATA "/dhat/heap.json", NULL);
        cr_assert(hpa_merge_add(merge, profile, "heap.json", NULL));
        hpa_profile_free(profile);
    }
    const hpa_profile *sum = hpa_merge_finish(merge, NULL);
    uint64_t total;
    cr_assert(hpa_profile_metric(sum, "total-bytes", &total) && total == 2 * (uint64_t)45398);
    hpa_options *options = OPTIONS("to", "folded");
    hpa_losses *losses = hpa_profile_export(sum, "/dev/null", options, NULL);
    cr_assert(strstr(hpa_losses_note(losses), "total-blocks"));
    hpa_losses_free(losses);
    hpa_options_free(options);
    hpa_merge_free(merge);
}

CHECKED_TEST(api, a_failure_within_an_older_handle_is_an_error)
{
    hpa_profile *profile = small_profile();
    hpa_selection *selection = hpa_selection_new(profile, NULL, NULL);
    hpa_options *options = OPTIONS("metric", "peak-bytes");
    hpa_error error;
    cr_assert_null(hpa_sites_new(selection, options, &error));
    cr_assert(error.status == HPA_UNSUPPORTED && strstr(error.message, "no peak-bytes"));
    cr_assert(!hpa_options_set(options, "by", "colour", &error));
    cr_assert(strstr(error.message, "--by takes function|"));
    cr_assert(!hpa_options_set(options, "no-such", NULL, &error));
    hpa_options_free(options);
    hpa_selection_free(selection);
    hpa_profile_free(profile);
}

static void analyse(const hpa_selection *selection, const hpa_options *options)
{
    hpa_sites_result *sites = hpa_sites_new(selection, options, NULL);
    hpa_blame_result *blame = hpa_blame_new(selection, options, NULL);
    hpa_tree_result *tree = hpa_tree_new(selection, options, NULL);
    hpa_diff_result *diff = hpa_diff_new(&selection, 1, &selection, 1, options, NULL);
    hpa_check_result *check = hpa_check_new(&selection, 1, &selection, 1, options, NULL);
    cr_assert(sites && blame && tree && diff && check);
    hpa_check_free(check);
    hpa_diff_free(diff);
    hpa_tree_free(tree);
    hpa_blame_free(blame);
    hpa_sites_free(sites);
}

/* A selection works out a frame's names when they are first needed, so one round comes first. */
CHECKED_TEST(api, twenty_analyses_leave_the_heap_as_it_was)
{
    if (!__sanitizer_get_current_allocated_bytes)
        cr_skip_test("only AddressSanitizer counts the bytes");
    hpa_options *options = OPTIONS("max", "peak-bytes:Cache=1", "max", "total-bytes:*=1",
                                   "max-growth", "peak-bytes=5%");
    hpa_profile *profile =
        hpa_profile_read_path(HPA_TESTDATA "/regression/new.heaptrack.zst", options, NULL);
    /* The first selection leaves its names and its folding with the profile. */
    hpa_selection_free(hpa_selection_new(profile, options, NULL));
    size_t with_profile = __sanitizer_get_current_allocated_bytes();
    hpa_selection *selection = hpa_selection_new(profile, options, NULL);
    analyse(selection, options);
    size_t with_selection = __sanitizer_get_current_allocated_bytes();
    for (int round = 0; round < 20; round++)
        analyse(selection, options);
    cr_assert_eq(__sanitizer_get_current_allocated_bytes(), with_selection);
    hpa_selection_free(selection);
    cr_assert_eq(__sanitizer_get_current_allocated_bytes(), with_profile);
    hpa_profile_free(profile);
    hpa_options_free(options);
}

static uint64_t metric_of(const hpa_profile *profile, const char *metric)
{
    uint64_t value = 0;
    cr_assert(profile && hpa_profile_metric(profile, metric, &value));
    return value;
}

CHECKED_TEST(api, takes_spans_of_a_trace_and_leaves_it_whole)
{
    const char *path = HPA_TESTDATA "/regression/new.heaptrack.zst";
    hpa_options *keeping = OPTIONS("keep-events", "true"),
                *before = OPTIONS("between", "start..peak"),
                *after = OPTIONS("between", "peak..end");
    hpa_profile *whole = hpa_profile_read_path(path, keeping, NULL);
    uint64_t blocks = metric_of(whole, "total-blocks");
    hpa_profile *first = hpa_profile_span(whole, before, NULL),
                *second = hpa_profile_span(whole, after, NULL),
                *read_so = hpa_profile_read_path(path, after, NULL);
    cr_assert_eq(metric_of(first, "end-bytes"), metric_of(whole, "peak-bytes"));
    cr_assert_eq(metric_of(first, "total-blocks") + metric_of(second, "total-blocks"), blocks);
    cr_assert_eq(metric_of(second, "total-bytes"), metric_of(read_so, "total-bytes"));
    hpa_profile_free(read_so);
    hpa_profile_free(second);
    hpa_profile_free(first);
    cr_assert_eq(metric_of(whole, "total-blocks"), blocks);

    hpa_error error;
    cr_assert_null(hpa_profile_span(whole, keeping, &error));
    cr_assert_str_eq(error.message, "a span needs --between");
    hpa_profile_free(whole);
    hpa_options_free(after);
    hpa_options_free(before);
    hpa_options_free(keeping);
}
