#include "views/tree.h"
#include "job/command.h"
#include "job/present.h"

#define AT(member) offsetof(hpa_tree_view_options, member)

// clang-format off
static const option_info OPTIONS[] = {
    {"top-down", 0, NULL, 0, set_flag, AT(top_down), "Start at main and go inward"},
    {"only", 0, "tiny|short-lived|zero-access|low-access|high-access", 0, set_choice, AT(only),
     "Show the nodes whose blocks are so, as DHAT's viewer does"},
    {0},
};
// clang-format on

static void run_tree(job *self, const void *settings)
{
    hpa_tree_view_options options = *(const hpa_tree_view_options *)settings;
    options.choice = self->options->choices[0];
    options.limits = row_limits(self);
    hpa_input input = read_input(self, self->inputs.items[0]);
    if (self->format == AS_HTML) {
        hpa_report_options page = page_options(self);
        page.top_down = options.top_down;
        page.only = options.only;
        present_section(self, &input, HPA_TREE_PAGE, &page);
    } else {
        present(self, &input, hpa_tree_view(&input, &options), (presentation){0});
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
    .settings_size = sizeof(hpa_tree_view_options),
    .run = run_tree,
};
