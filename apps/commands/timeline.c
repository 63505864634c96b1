#include "views/timeline.h"
#include "job/command.h"
#include "job/present.h"
#include "job/series.h"
#include "views/rate_timeline.h"

typedef struct {
    hpa_timeline_options view;
    hpa_picture_size size;
    const char *title;
} timeline_settings;

#define AT(member) offsetof(timeline_settings, member)

// clang-format off
static const hpa_option_info OPTIONS[] = {
    {"detailed", 0, NULL, 0, hpa_set_flag, AT(view.by_site), "Also show the share of each function that allocates"},
    OPTION_PICTURE_SIZE(AT(size)),
    OPTION_CHART_COLUMNS(AT(view.chart.columns)),
    OPTION_CHART_ROWS(AT(view.chart.rows)),
    OPTION_TITLE(AT(title)),
    {0},
};
// clang-format on

static void run_timeline(job *self, const void *settings)
{
    const timeline_settings *own = settings;
    hpa_timeline_options options = own->view;
    options.choice = self->options->choices[0];
    options.limits = row_limits(self);
    hpa_input input = read_timeline(self);
    if (PICTURE_FORMATS & HPA_BIT(self->format)) {
        hpa_drawing drawing = hpa_timeline_picture(
            &input, &(hpa_picture_options){options.choice, options.limits, own->title, own->size,
                                           options.by_site});
        present_picture(self, &drawing);
    } else if (self->format == AS_HTML) {
        if (hpa_asks_for_rates(options.choice))
            hpa_fail(self->pool, HPA_UNSUPPORTED,
                     "the page of a timeline shows live bytes; for a rate, write SVG or PNG");
        hpa_require_timeline_view(&input, &options);
        hpa_report_options page = page_options(self);
        page.title = own->title;
        page.by_site = options.by_site;
        present_section(self, &input, HPA_TIMELINE_PAGE, &page);
    } else {
        present(self, &input, hpa_timeline_view(&input, &options), (presentation){0});
    }
}

const command_info timeline_command = {
    .name = "timeline",
    .purpose = "Shows memory over time, as a table or a chart",
    .answers = DOES_IT_GROW,
    .gloss = "memory over time",
    .examples = "timeline massif.out.123\n"
                "timeline heaptrack.app.123.zst --metric total-blocks --detailed\n"
                "timeline massif.out.123 --detailed --size 1200x500 -o memory.svg",
    .operands = "FILE...",
    .most_inputs = SIZE_MAX,
    .formats = DOCUMENT_FORMATS | PICTURE_FORMATS,
    .ignores = HPA_SETS_MOMENT,
    .options = OPTIONS,
    .settings_size = sizeof(timeline_settings),
    .run = run_timeline,
};
