#include "views/leaks.h"
#include "job/command.h"
#include "job/present.h"
#include "job/series.h"

#define AT(member) offsetof(hpa_leaks_options, member)

// clang-format off
static const hpa_option_info OPTIONS[] = {
    OPTION_COUNTS(AT(usage.by_counts)),
    {"leaks", 'l', NULL, 0, NULL, 0, "Choose this command, for users of mprof"},
    {0},
};
// clang-format on

static void run_leaks(job *self, const void *settings)
{
    hpa_leaks_options options = *(const hpa_leaks_options *)settings;
    options.usage = usage_options(self, options.usage.by_counts);
    options.is_by_stack = hpa_option_is_given(self->options, "depth");
    options.lists_frames = !options.usage.limits.is_complete;
    hpa_input input = read_profile_or_series(self);
    present(self, &input, hpa_leaks_view(&input, &options),
            (presentation){.page.kind = HPA_LEAKS_PAGE});
}

const command_info leaks_command = {
    .name = "leaks",
    .purpose = "Lists the memory that was never freed, by the code that allocated it",
    .answers = DOES_IT_GROW,
    .gloss = "memory that was never freed",
    .examples = "leaks dhat.out.123 --depth 3\n"
                "leaks heaptrack.app.123.zst --suppressions lsan.supp",
    .operands = "FILE...",
    .most_inputs = SIZE_MAX,
    .formats = DOCUMENT_FORMATS,
    .ignores = HPA_SETS_MOMENT,
    .options = OPTIONS,
    .settings_size = sizeof(hpa_leaks_options),
    .skips_rates = true,
    .run = run_leaks,
};
