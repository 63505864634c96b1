#include "views/rss.h"
#include "api/rss.h"
#include "job/command.h"
#include "job/present.h"

typedef struct {
    hpa_picture_size size;
    const char *title;
} rss_settings;

#define AT(member) offsetof(rss_settings, member)

// clang-format off
static const hpa_option_info OPTIONS[] = {
    OPTION_PICTURE_SIZE(AT(size)),
    OPTION_TITLE(AT(title)),
    {0},
};
// clang-format on

static void run_rss(job *self, const void *settings)
{
    const rss_settings *own = settings;
    set_library_option(self, "survey-pages", NULL);
    hpa_input input = read_input(self, self->inputs.items[0]);
    const hpa_rss_result *rss =
        hpa_list_rss(self->pool, input.selection, self->options->choices, row_limits(self));
    if (PICTURE_FORMATS & HPA_BIT(self->format)) {
        hpa_drawing drawing = hpa_rss_picture(
            &input, rss, &(hpa_picture_options){.title = own->title, .size = own->size});
        present_picture(self, &drawing);
    } else if (self->format == AS_HTML) {
        hpa_report_options page = page_options(self);
        page.title = own->title;
        present_section(self, &input, HPA_RSS_PAGE, &page);
    } else {
        present(self, &input, hpa_rss_view(&input, rss), (presentation){0});
    }
}

const command_info rss_command = {
    .name = "rss",
    .purpose = "Why the process is larger than its heap, and which code is to blame",
    .answers = WHO_HOLDS_IT,
    .gloss = "why the RSS exceeds the heap",
    .examples = "rss app.hpz\n"
                "rss app.hpz --at peak -o rss.svg",
    .operands = "FILE",
    .most_inputs = 1,
    .formats = DOCUMENT_FORMATS | PICTURE_FORMATS,
    .options = OPTIONS,
    .settings_size = sizeof(rss_settings),
    .refuses = HPA_SETS_METRIC,
    .skips_rates = true,
    .run = run_rss,
};
