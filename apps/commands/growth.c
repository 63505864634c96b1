#include "views/growth.h"
#include "base/file_tree.h"
#include "job/command.h"
#include "job/dump_folder.h"
#include "job/present.h"
#include "job/results.h"
#include "job/series.h"
#include "views/workers_growth.h"

enum { FEWEST_DUMPS = 4 };

static const presentation AS_GROWTH = {.page = {HPA_DOCUMENT_PAGE, "growth", "Growth"}};

static void run_on_folder(job *self, const char *folder)
{
    hpa_runs processes = read_dump_folder(self, folder, FEWEST_DUMPS);
    const hpa_growth_result **growths =
        HPA_NEW(self->pool, const hpa_growth_result *, processes.count);
    for (size_t i = 0; i < processes.count; i++)
        growths[i] = find_growth(self, &processes.items[i]);
    size_t shown = hpa_fastest_growing(&processes, growths);
    const hpa_input *input = &processes.items[shown];
    tell_warnings(self, input->profile);
    if (processes.count > 1 && self->format == AS_CSV)
        remark(self,
               hpa_format(self->pool, "the rows are those of %s, which grew most of %zu processes",
                          input->path, processes.count));
    present(self, input,
            processes.count > 1 ? hpa_workers_growth_view(&processes, growths, shown)
                                : hpa_growth_view(input, growths[shown]),
            AS_GROWTH);
}

static void run_growth(job *self, const void *settings)
{
    (void)settings;
    /* Programs get every row, unless the user asks for fewer. */
    self->options->threshold.is_given |= row_limits(self).is_complete;
    if (self->inputs.count == 1 && hpa_is_directory(self->inputs.items[0])) {
        run_on_folder(self, self->inputs.items[0]);
        return;
    }
    /* Only programs get the sites' block counts, which a trace keeps with its rates. */
    self->options->reading.skips_rates =
        self->inputs.count == 1 && self->format != AS_JSON && self->format != AS_CSV;
    hpa_input input = read_timeline(self);
    present(self, &input, hpa_growth_view(&input, find_growth(self, &input)), AS_GROWTH);
}

const command_info growth_command = {
    .name = "growth",
    .purpose = "Finds the code whose memory keeps rising, in one run or over several heap dumps",
    .answers = DOES_IT_GROW,
    .gloss = "find memory that keeps rising",
    .examples = "growth heaptrack.app.123.zst\n"
                "growth jeprof.*.heap --by line",
    .operands = "FILE...|DIR",
    .most_inputs = SIZE_MAX,
    .formats = DOCUMENT_FORMATS,
    .refuses = HPA_SETS_METRIC | HPA_SETS_MOMENT,
    .run = run_growth,
};
