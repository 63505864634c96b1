#include "views/blame.h"
#include "job/command.h"
#include "job/present.h"
#include "job/results.h"

// clang-format off
static const hpa_option_info OPTIONS[] = {
    OPTION_SORT,
    {0},
};
// clang-format on

static void run_blame(job *self, const void *settings)
{
    (void)settings;
    const char *function = self->inputs.count > 1 ? self->inputs.items[1] : NULL;
    self->inputs.count = 1;
    hpa_input input = read_input(self, self->inputs.items[0]);
    if (function) {
        present(self, &input,
                hpa_blame_view_of(&input, find_blame(self, &input), function, row_limits(self)),
                (presentation){.page = {HPA_DOCUMENT_PAGE, "blame", "Blame"}});
    } else if (self->format == AS_HTML) {
        hpa_report_options page = page_options(self);
        present_section(self, &input, HPA_BLAME_PAGE, &page);
    } else {
        present(self, &input, hpa_blame_view(&input, find_blame(self, &input), row_limits(self)),
                (presentation){0});
    }
}

const command_info blame_command = {
    .name = "blame",
    .purpose = "Lists the memory of each function, with its callers and what it calls",
    .answers = WHO_HOLDS_IT,
    .gloss = "memory for each function",
    .examples = "blame massif.out.123\n"
                "blame massif.out.123 Cache::insert\n"
                "blame massif.out.123 --metric spacetime --sort name\n"
                "blame heaptrack.app.123.zst --by file --top 10",
    .operands = "FILE [FUNCTION]",
    .most_inputs = 2,
    .formats = DOCUMENT_FORMATS,
    .options = OPTIONS,
    .skips_rates = true,
    .run = run_blame,
};
