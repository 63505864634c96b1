#include "views/tree.h"
#include "job/command.h"
#include "job/present.h"
#include "job/results.h"
#include "job/series.h"

// clang-format off
static const hpa_option_info OPTIONS[] = {
    {"top-down", 0, NULL, 0, NULL, 0, "Start at main, and go down to the code that allocates"},
    {"only", 0, HPA_TREE_FILTER_NAMES, 0, NULL, 0,
     "Show only the stacks whose blocks are of this kind, as DHAT's viewer does"},
    {0},
};
// clang-format on

static void run_tree(job *self, const void *settings)
{
    (void)settings;
    hpa_input input = read_profile_or_series(self);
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
    .purpose = "Shows the call stacks as a tree, from the code that allocates to its callers",
    .answers = WHO_HOLDS_IT,
    .gloss = "call stacks, as a tree",
    .examples = "tree massif.out.123 --top-down --threshold 5\n"
                "tree dhat.out.123 --only short-lived\n"
                "tree massif.out.123 --keep-allocators --by address",
    .operands = "FILE...",
    .most_inputs = SIZE_MAX,
    .formats = DOCUMENT_FORMATS,
    .options = OPTIONS,
    .skips_rates = true,
    .run = run_tree,
};
