#include "views/tree.h"
#include "job/command.h"
#include "job/present.h"
#include "job/results.h"

// clang-format off
static const hpa_option_info OPTIONS[] = {
    {"top-down", 0, NULL, 0, NULL, 0, "Start at main and go inward"},
    {"only", 0, HPA_TREE_FILTER_NAMES, 0, NULL, 0,
     "Show the nodes whose blocks are so, as DHAT's viewer does"},
    {0},
};
// clang-format on

static void run_tree(job *self, const void *settings)
{
    (void)settings;
    hpa_input input = read_input(self, self->inputs.items[0]);
    if (self->format == AS_HTML) {
        hpa_report_options page = page_options(self);
        page.top_down = self->options->top_down;
        page.only = self->options->only;
        present_section(self, &input, HPA_TREE_PAGE, &page);
    } else {
        present(self, &input, hpa_tree_view(&input, find_tree(self, &input)), (presentation){0});
    }
}

const command_info tree_command = {
    .name = "tree",
    .purpose = "The radix tree of stacks, from the allocation site outward",
    .answers = WHO_HOLDS_IT,
    .gloss = "the tree of stacks",
    .examples = "tree massif.out.123 --top-down --threshold 5\n"
                "tree dhat.out.123 --only short-lived\n"
                "tree massif.out.123 --keep-allocators --by address",
    .operands = "FILE",
    .most_inputs = 1,
    .formats = DOCUMENT_FORMATS,
    .options = OPTIONS,
    .skips_rates = true,
    .run = run_tree,
};
