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

static void select_from(const char *text)
{
    int ends[2];
    hpa_error error;
    cr_assert(pipe(ends) == 0 && write(ends[1], text, strlen(text)) > 0 && close(ends[1]) == 0);
    profile = hpa_profile_read_descriptor(ends[0], "profile", NULL, &error);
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
    select_from(DHAT);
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
    select_from(DHAT);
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
    select_from(DHAT);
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
    select_from(DHAT);
    hpa_error error;
    cr_assert(!hpa_rates_new(selection, NULL, &error) && error.status == HPA_UNSUPPORTED);
    hpa_folds_result *folds = hpa_folds_new(selection, NULL, NULL);
    cr_assert_null(hpa_folds_at(folds, 0));
    hpa_folds_free(folds);
    free_stacks();
}

CHECKED_TEST(results, rates_have_what_was_allocated_between_ticks)
{
    /* A heaptrack trace: two blocks of 16 bytes in the first 10 ms, then one of 256. The run
     * ends one tick after the last that the trace has. */
    select_from("v 10400 3\ns 4 main\ni 1000 0 1\nt 1 0\na 10 1\na 100 1\n"
                "+ 0\n+ 0\nc a\n- 0\n+ 1\nc 1e\n");
    hpa_rates_result *rates = hpa_rates_new(selection, NULL, NULL);
    const hpa_rate_entry *first = hpa_rates_at(rates, 0), *second = hpa_rates_at(rates, 1);
    cr_assert(first->start == 0 && first->end == 10 && first->duration == 10);
    cr_assert(first->bytes == 32 && first->blocks == 2);
    cr_assert(second->start == 10 && second->end == 31 && second->duration == 21);
    cr_assert(second->bytes == 256 && second->blocks == 1);
    cr_assert_null(hpa_rates_at(rates, 2));
    hpa_rates_free(rates);
    free_stacks();
}

CHECKED_TEST(results, folds_list_the_wrapper_with_the_most_memory_first)
{
    select_from("main;load;safe_malloc;malloc 10\nmain;save;zmalloc;malloc 30\n");
    hpa_folds_result *folds = hpa_folds_new(selection, NULL, NULL);
    const hpa_fold_entry *first = hpa_folds_at(folds, 0);
    cr_assert_str_eq(first->name, "zmalloc");
    cr_assert_str_eq(first->reasons[0], "its name is an allocator's");
    cr_assert_str_eq(hpa_folds_at(folds, 1)->name, "safe_malloc");
    cr_assert_null(hpa_folds_at(folds, 2));
    hpa_folds_free(folds);
    free_stacks();
}

CHECKED_TEST(results, a_tree_entry_counts_its_frames_and_children)
{
    select_from(DHAT);
    hpa_tree_result *tree = hpa_tree_new(selection, NULL, NULL);
    const hpa_tree_entry *root = hpa_tree_at(tree, 0), *parse = hpa_tree_at(tree, 1),
                         *load = hpa_tree_at(tree, 2);
    cr_assert(root->value == 148 && root->children == 2 && root->frame_count == 0);
    cr_assert(parse->value == 100 && parse->frame_count == 3 && !parse->is_last);
    cr_assert(load->blocks == 3 && load->frame_count == 2 && load->is_last && !load->children);
    hpa_tree_free(tree);
    free_stacks();
}
