#include "views/blame.h"
#include "job/command.h"
#include "job/present.h"

#define AT(member) offsetof(hpa_blame_options, member)

// clang-format off
static const option_info OPTIONS[] = {
    OPTION_SORT(AT(sort_by_name)),
    {0},
};
// clang-format on

static void run_blame(job *self, const void *settings)
{
    hpa_blame_options options = *(const hpa_blame_options *)settings;
    options.choice = self->options->choices[0];
    options.limits = row_limits(self);
    hpa_input input = read_input(self, self->inputs.items[0]);
    if (self->format == AS_HTML) {
        hpa_report_options page = page_options(self);
        page.sort_by_name = options.sort_by_name;
        present_section(self, &input, HPA_BLAME_PAGE, &page);
    } else {
        present(self, &input, hpa_blame_view(&input, &options), (presentation){0});
    }
}

const command_info blame_command = {
    .name = "blame",
    .purpose = "Each function's memory, with its callers and callees",
    .answers = WHO_HOLDS_IT,
    .gloss = "with callers and callees",
    .examples = "blame massif.out.123\n"
                "blame massif.out.123 --metric spacetime --sort name\n"
                "blame heaptrack.app.123.zst --by file --top 10",
    .operands = "FILE",
    .most_inputs = 1,
    .formats = DOCUMENT_FORMATS,
    .options = OPTIONS,
    .settings_size = sizeof(hpa_blame_options),
    .run = run_blame,
};
