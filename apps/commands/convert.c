#include "job/command.h"
#include "job/export.h"

typedef struct {
    bool folds_allocators;
    hpa_labels labels;
} convert_settings;

#define AT(member) offsetof(convert_settings, member)

// clang-format off
static const hpa_option_info OPTIONS[] = {
    OPTION_TO,
    OPTION_FOLD_ALLOCATORS(AT(folds_allocators)),
    OPTION_LABEL(AT(labels)),
    {0},
};
// clang-format on

static void run_convert(job *self, const void *settings)
{
    const convert_settings *own = settings;
    prepare_export(self, NULL, own->folds_allocators);
    require_place_for_labels(self, &own->labels, hpa_same(settle_target(self, NULL)->name, "hpz"));
    hpa_profile *profile = read_selected(self, NULL, self->pool, self->inputs.items[0]);
    attach_labels(profile, &own->labels);
    export_profile(self, profile);
}

const command_info convert_command = {
    .name = "convert",
    .purpose = "Writes a profile in another format",
    .answers = HOW_TO_SHARE,
    .gloss = "write another file format",
    .examples = "convert massif.out.123 -o base.hpz\n"
                "convert heaptrack.app.123.zst --to pprof -o heap.pb.gz\n"
                "convert dhat.out.123 --to folded --metric total-bytes",
    .operands = "FILE",
    .most_inputs = 1,
    .refuses = HPA_SETS_FORMAT | HPA_SETS_TOP | HPA_SETS_WIDTH,
    .ignores = HPA_SETS_COLOR | HPA_SETS_FOLDING,
    .options = OPTIONS,
    .settings_size = sizeof(convert_settings),
    .follows_filters = true,
    .run = run_convert,
};
