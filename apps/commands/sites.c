#include "views/sites.h"
#include "job/command.h"
#include "job/present.h"
#include "job/series.h"

#define AT(member) offsetof(hpa_usage_options, member)

// clang-format off
static const hpa_option_info OPTIONS[] = {
    OPTION_COUNTS(AT(by_counts)),
    {0},
};
// clang-format on

static void run_sites(job *self, const void *settings)
{
    hpa_usage_options options =
        usage_options(self, ((const hpa_usage_options *)settings)->by_counts);
    hpa_input input = read_profile_or_series(self);
    present(self, &input, hpa_sites_view(&input, &options),
            (presentation){.page.kind = HPA_SITES_PAGE});
}

const command_info sites_command = {
    .name = "sites",
    .purpose = "Lists what each function allocates itself, from small to very large blocks",
    .answers = WHAT_IS_ALLOCATED,
    .gloss = "block sizes by function",
    .examples = "sites heaptrack.app.123.zst\n"
                "sites mpatrol.out --counts",
    .operands = "FILE...",
    .most_inputs = SIZE_MAX,
    .formats = DOCUMENT_FORMATS,
    .ignores = HPA_SETS_MOMENT,
    .options = OPTIONS,
    .settings_size = sizeof(hpa_usage_options),
    .skips_rates = true,
    .run = run_sites,
};
