#include "views/bins.h"
#include "job/command.h"
#include "job/present.h"
#include "job/series.h"

#define AT(member) offsetof(hpa_bins_options, member)

// clang-format off
static const hpa_option_info OPTIONS[] = {
    OPTION_SIZES(AT(binning)),
    OPTION_OPEN_BIN(AT(open_bin)),
    OPTION_COUNTS(AT(usage.by_counts)),
    {0},
};
// clang-format on

static void run_bins(job *self, const void *settings)
{
    hpa_bins_options options = *(const hpa_bins_options *)settings;
    options.usage = usage_options(self, options.usage.by_counts);
    hpa_input input = read_profile_or_series(self);
    present(self, &input, hpa_bins_view(&input, &options),
            (presentation){.page.kind = HPA_BINS_PAGE});
}

const command_info bins_command = {
    .name = "bins",
    .purpose = "Counts the blocks of each size that were allocated, and those never freed",
    .answers = WHAT_IS_ALLOCATED,
    .gloss = "blocks of each size",
    .examples = "bins heaptrack.app.123.zst\n"
                "bins mpatrol.out --sizes powers --open-bin 512",
    .operands = "FILE...",
    .most_inputs = SIZE_MAX,
    .formats = DOCUMENT_FORMATS,
    .ignores = HPA_SETS_MOMENT,
    .options = OPTIONS,
    .settings_size = sizeof(hpa_bins_options),
    .skips_rates = true,
    .run = run_bins,
};
