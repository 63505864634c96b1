#include "views/annotate.h"
#include "job/command.h"
#include "job/comparison.h"
#include "job/present.h"

typedef struct {
    const char *source_root, *baseline_path;
} annotate_settings;

#define AT(member) offsetof(annotate_settings, member)

// clang-format off
static const hpa_option_info OPTIONS[] = {
    {"source-root", 0, "DIR", HPA_OPTION_IS_PATH, hpa_set_string, AT(source_root),
     "Look for source files under DIR (default: the working directory)"},
    OPTION_BASELINE(AT(baseline_path)),
    {0},
};
// clang-format on

static void run_annotate(job *self, const void *argument)
{
    const annotate_settings *settings = argument;
    hpa_annotate_options options = {.choice = self->options->choices[0],
                                    .limits = row_limits(self),
                                    .function =
                                        self->inputs.count > 1 ? self->inputs.items[1] : NULL,
                                    .source_root = settings->source_root};
    self->inputs.count = 1;
    hpa_input input, baseline;
    if (settings->baseline_path)
        read_pair(self, settings->baseline_path, self->inputs.items[0], &baseline, &input);
    else
        input = read_input(self, self->inputs.items[0]);
    hpa_strings doubts = {0};
    hpa_document *document =
        hpa_annotate_view(&input, settings->baseline_path ? &baseline : NULL, &options, &doubts);
    HPA_EACH (doubt, doubts)
        warn(self, "source-differs", *doubt);
    present(self, &input, document,
            (presentation){.page = {HPA_DOCUMENT_PAGE, "annotate", "Source"},
                           .baseline_path = settings->baseline_path});
}

const command_info annotate_command = {
    .name = "annotate",
    .purpose = "Shows source code, with the memory that each line allocates beside it",
    .answers = WHO_HOLDS_IT,
    .gloss = "memory for each source line",
    .examples = "annotate massif.out.123\n"
                "annotate massif.out.123 Cache::insert --source-root .\n"
                "annotate massif.out.123 --baseline base.hpz",
    .operands = "FILE [FUNCTION]",
    .most_inputs = 2,
    .formats = DOCUMENT_FORMATS,
    .refuses = HPA_SETS_GROUPING,
    .options = OPTIONS,
    .settings_size = sizeof(annotate_settings),
    .run = run_annotate,
};
