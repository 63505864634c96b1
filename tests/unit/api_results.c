/* The figures of the public entries, on a trace that is small enough to add up by hand. */
#include "leak_check.h"

#include <hpanalyze/hpanalyze.h>
#include <string.h>
#include <unistd.h>

/* `load` allocates 3 blocks of 16 bytes and frees one. It also calls `parse`, which keeps 100. */
static const char DHAT[] =
    "{\"dhatFileVersion\":2,\"mode\":\"heap\",\"verb\":\"Allocated\",\"bklt\":true,"
    "\"bkacc\":false,\"tu\":\"instrs\",\"Mtu\":\"Minstr\",\"tuth\":500,\"cmd\":\"app\","
    "\"pid\":1,\"te\":9,\"tg\":5,\"pps\":["
    "{\"tb\":48,\"tbk\":3,\"tl\":7,\"mb\":48,\"mbk\":3,\"gb\":48,\"gbk\":3,"
    "\"eb\":32,\"ebk\":2,\"fs\":[1,4]},"
    "{\"tb\":100,\"tbk\":1,\"tl\":4,\"mb\":100,\"mbk\":1,\"gb\":100,\"gbk\":1,"
    "\"eb\":100,\"ebk\":1,\"fs\":[2,3,4]}],"
    "\"ftbl\":[\"[root]\",\"0x1: load (a.c:10)\",\"0x2: parse (a.c:20)\","
    "\"0x3: load (a.c:11)\",\"0x4: main (a.c:30)\"]}";

static hpa_profile *profile;
static hpa_selection *selection;

static void select_stacks(void)
{
    int ends[2];
    hpa_error error;
    cr_assert(pipe(ends) == 0 && write(ends[1], DHAT, strlen(DHAT)) > 0 && close(ends[1]) == 0);
    profile = hpa_profile_read_descriptor(ends[0], "dhat", NULL, &error);
    close(ends[0]);
    cr_assert(profile, "%s", error.message);
    selection = hpa_selection_new(profile, NULL, NULL);
}

static void free_stacks(void)
{
    hpa_selection_free(selection);
    hpa_profile_free(profile);
}

CHECKED_TEST(results, blame_counts_own_and_total_blocks)
{
    select_stacks();
    hpa_blame_result *blame = hpa_blame_new(selection, NULL, NULL);
    const hpa_blame_entry *load = hpa_blame_at(blame, 2);
    if (load->self == 0)
        load = hpa_blame_at(blame, 1);
    cr_assert_str_eq(load->function->name, "load");
    cr_assert(load->self == 48 && load->self_blocks == 3);
    cr_assert(load->total == 148 && load->total_blocks == 4);
    cr_assert(load->callee_count == 1 && load->callees[0]->blocks == 1 && !load->callees[1]);
    cr_assert_eq(hpa_blame_find(blame, load->callees[0]->function->id)->self, 100);
    cr_assert_null(hpa_blame_find(blame, UINT32_MAX));
    hpa_blame_free(blame);
    free_stacks();
}

CHECKED_TEST(results, leaks_sizes_and_bins_have_each_volume)
{
    select_stacks();
    hpa_leaks_result *leaks = hpa_leaks_new(selection, NULL, NULL);
    const hpa_leak_entry *leak = hpa_leaks_at(leaks, 1);
    cr_assert(leak->volume.end_bytes == 32 && leak->volume.total_blocks == 3);
    cr_assert(leak->places[0]->line == 10 && !hpa_leaks_at(leaks, 2));
    hpa_leaks_free(leaks);
    hpa_sizes_result *sizes = hpa_sizes_new(selection, NULL, NULL);
    cr_assert_eq(hpa_sizes_at(sizes, 0)->volume.classes[1].total_bytes, 100);
    cr_assert_eq(hpa_sizes_at(sizes, 1)->lifetime, 7);
    hpa_sizes_free(sizes);
    hpa_bins_result *bins = hpa_bins_new(selection, NULL, NULL);
    cr_assert(hpa_bins_at(bins, 0)->max == 16 && hpa_bins_at(bins, 0)->volume.end_blocks == 2);
    hpa_bins_free(bins);
    free_stacks();
}

CHECKED_TEST(results, graph_and_lines_divide_a_function)
{
    select_stacks();
    hpa_graph_result *graph = hpa_graph_new(selection, NULL, NULL);
    const hpa_graph_entry *smallest = hpa_graph_at(graph, 4);
    cr_assert(smallest->value == 48 && !smallest->callee && !hpa_graph_at(graph, 5));
    cr_assert_eq(hpa_graph_function_at(graph, 2)->value, 100);
    hpa_graph_free(graph);
    hpa_lines_result *lines = hpa_lines_new(selection, NULL, NULL);
    const hpa_line_entry *own = hpa_lines_at(lines, 0), *call = hpa_lines_at(lines, 1);
    for (size_t i = 2; call && own->line != 10; i++) {
        own = call;
        call = hpa_lines_at(lines, i);
    }
    cr_assert(own->self.value == 48 && own->self.blocks == 3);
    cr_assert(call && call->line == 11 && call->self.value == 0 && call->total.value == 100);
    hpa_lines_free(lines);
    free_stacks();
}

CHECKED_TEST(results, a_profile_of_sums_has_no_rates_and_this_one_no_wrappers)
{
    select_stacks();
    hpa_error error;
    cr_assert(!hpa_rates_new(selection, NULL, &error) && error.status == HPA_UNSUPPORTED);
    hpa_folds_result *folds = hpa_folds_new(selection, NULL, NULL);
    cr_assert_null(hpa_folds_at(folds, 0));
    hpa_folds_free(folds);
    free_stacks();
}
