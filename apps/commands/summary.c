#include "views/summary.h"
#include "job/command.h"
#include "job/present.h"

#define AT(member) offsetof(hpa_summary_options, member)

// clang-format off
static const option_info OPTIONS[] = {
    OPTION_CHART_COLUMNS(AT(chart.columns)),
    OPTION_CHART_ROWS(AT(chart.rows)),
    OPTION_HEAP_ADMIN(AT(heap_admin)),
    {0},
};
// clang-format on

static void run_summary(job *self, const void *settings)
{
    hpa_summary_options options = *(const hpa_summary_options *)settings;
    options.choice = self->options->choices[0];
    options.limits = row_limits(self);
    hpa_input input = read_input(self, self->inputs.items[0]);
    if (self->format == AS_HTML) {
        hpa_report_options page = page_options(self);
        page.heap_admin = options.heap_admin;
        present_section(self, &input, HPA_SUMMARY_PAGE, &page);
    } else {
        present(self, &input, hpa_summary_view(&input, &options),
                (presentation){.is_one_screen = true});
    }
}

const command_info summary_command = {
    .name = "summary",
    .purpose = "How much, when, and who, on one screen (the default)",
    .answers = WHO_HOLDS_IT,
    .gloss = "one screen (the default)",
    .examples = "massif.out.123\n"
                "summary dhat.out.123 --metric total-bytes\n"
                "massif.out.123 --alloc-fn 'pool_*' --format json",
    .operands = "FILE",
    .most_inputs = 1,
    .formats = DOCUMENT_FORMATS,
    .options = OPTIONS,
    .settings_size = sizeof(hpa_summary_options),
    .run = run_summary,
};
