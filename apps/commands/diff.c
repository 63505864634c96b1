#include "views/diff.h"
#include "job/command.h"
#include "job/comparison.h"
#include "job/present.h"

static void run_diff(job *self, const void *settings)
{
    (void)settings;
    const hpa_measure_choice *choices = self->options->choices;
    bool has_two_runs = self->inputs.count > 1;
    if (!has_two_runs && choices[1].kind == HPA_BY_METRIC)
        hpa_fail(self->pool, HPA_UNSUPPORTED,
                 "name two profiles, or two moments of one, as in --snapshot 10 --snapshot 50 or "
                 "--at 1s --at 5s");
    hpa_input old, newer;
    if (has_two_runs)
        read_pair(self, self->inputs.items[0], self->inputs.items[1], &old, &newer);
    else
        newer = old = read_input(self, self->inputs.items[0]);
    hpa_diff_options options = {{choices[0], choices[1]}, row_limits(self)};
    present(self, &newer, hpa_diff_view(&old, &newer, &options),
            (presentation){.page = {HPA_DOCUMENT_PAGE, "diff", "Changes"},
                           .baseline_path = has_two_runs ? old.path : NULL,
                           .is_comment = true});
}

const command_info diff_command = {
    .name = "diff",
    .purpose = "What grew and what shrank, between two runs or two moments",
    .answers = WHAT_CHANGED,
    .gloss = "two runs, or two moments",
    .examples = "diff base.hpz massif.out.123\n"
                "diff heaptrack.app.123.zst --at 10ms --at 2s",
    .operands = "OLD [NEW]",
    .most_inputs = 2,
    .formats = DOCUMENT_FORMATS,
    .compares_moments = true,
    .run = run_diff,
};
