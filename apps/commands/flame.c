#include "job/command.h"
#include "job/present.h"
#include "job/series.h"

#define AT(member) offsetof(hpa_picture_options, member)

// clang-format off
static const hpa_option_info OPTIONS[] = {
    OPTION_PICTURE_SIZE(AT(size)),
    OPTION_TITLE(AT(title)),
    {0},
};
// clang-format on

static void run_flame(job *self, const void *settings)
{
    hpa_picture_options options = *(const hpa_picture_options *)settings;
    options.choice = self->options->choices[0];
    options.limits = row_limits(self);
    hpa_input input = read_profile_or_series(self);
    if (self->format == AS_HTML) {
        hpa_report_options page = page_options(self);
        page.title = options.title;
        present_section(self, &input, HPA_FLAME_PAGE, &page);
    } else {
        hpa_drawing drawing = hpa_flame_picture(&input, &options);
        present_picture(self, &drawing);
    }
}

const command_info flame_command = {
    .name = "flame",
    .purpose = "Draws a flame graph, in which each function is as wide as its memory",
    .answers = WHO_HOLDS_IT,
    .gloss = "draw a flame graph",
    .examples = "flame massif.out.123 -o flame.svg\n"
                "flame dhat.out.123 --metric total-blocks -o blocks.svg",
    .operands = "FILE...",
    .most_inputs = SIZE_MAX,
    .formats = PICTURE_FORMATS | HPA_BIT(AS_HTML),
    .usual_format = AS_SVG,
    .ignores = HPA_SETS_WIDTH | HPA_SETS_COLOR,
    .options = OPTIONS,
    .settings_size = sizeof(hpa_picture_options),
    .skips_rates = true,
    .run = run_flame,
};
