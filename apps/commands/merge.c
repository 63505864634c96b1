#include "job/command.h"
#include "job/export.h"

typedef struct {
    bool folds_allocators;
} merge_settings;

#define AT(member) offsetof(merge_settings, member)

// clang-format off
static const hpa_option_info OPTIONS[] = {
    OPTION_TO,
    OPTION_FOLD_ALLOCATORS(AT(folds_allocators)),
    {"root-per-input", 0, NULL, 0, NULL, 0,
     "Keep the inputs apart, each under a caller with its file's name"},
    {0},
};
// clang-format on

static void run_merge(job *self, const void *settings)
{
    const merge_settings *own = settings;
    prepare_export(self, "hpz", own->folds_allocators);
    hpa_merge *merge = start_merge(self);
    comparison *inputs = compare_all_inputs(self);
    HPA_EACH (path, self->inputs) {
        hpa_pool *pool = hpa_pool_new(self->pool);
        const hpa_profile *profile = read_selected(self, inputs, pool, *path);
        add_to_merge(self, merge, profile,
                     hpa_input_name(published_path(publication_of(self), *path)));
        hpa_pool_free(pool);
    }
    finish_comparison(inputs);
    export_profile(self, finish_merge(self, merge));
    if (hpa_merge_note(merge))
        remark(self, hpa_merge_note(merge));
}

const command_info merge_command = {
    .name = "merge",
    .purpose = "Adds up several profiles, and writes them as one",
    .answers = HOW_TO_SHARE,
    .gloss = "add up several profiles",
    .examples = "merge massif.out.* -o all.hpz\n"
                "merge massif.out.* --root-per-input -o all.hpz",
    .operands = "FILE...",
    .most_inputs = SIZE_MAX,
    .refuses = HPA_SETS_FORMAT | HPA_SETS_TOP | HPA_SETS_WIDTH,
    .ignores = HPA_SETS_COLOR | HPA_SETS_FOLDING,
    .options = OPTIONS,
    .settings_size = sizeof(merge_settings),
    .run = run_merge,
};
