#include "views/growth.h"
#include "job/command.h"
#include "job/present.h"
#include "job/results.h"
#include "job/series.h"

static void run_growth(job *self, const void *settings)
{
    (void)settings;
    /* Only programs get the sites' block counts, which a trace keeps with its rates. */
    self->options->reading.skips_rates =
        self->inputs.count == 1 && self->format != AS_JSON && self->format != AS_CSV;
    hpa_input input = read_timeline(self);
    /* Programs get every row, unless the user asks for fewer. */
    self->options->threshold.is_given |= row_limits(self).is_complete;
    present(self, &input, hpa_growth_view(&input, find_growth(self, &input)),
            (presentation){.page = {HPA_DOCUMENT_PAGE, "growth", "Growth"}});
}

const command_info growth_command = {
    .name = "growth",
    .purpose = "The sites that keep rising, in a run or a series of dumps",
    .answers = DOES_IT_GROW,
    .gloss = "find the slow leak",
    .examples = "growth heaptrack.app.123.zst\n"
                "growth jeprof.*.heap --by line",
    .operands = "FILE...",
    .most_inputs = SIZE_MAX,
    .formats = DOCUMENT_FORMATS,
    .refuses = HPA_SETS_METRIC | HPA_SETS_MOMENT,
    .run = run_growth,
};
