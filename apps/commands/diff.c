#include "views/diff.h"
#include "job/command.h"
#include "job/present.h"
#include "job/results.h"
#include "job/runs.h"

typedef struct {
    hpa_strings baselines;
} diff_settings;

/* A configured baseline would turn OLD into a new run. */
static const hpa_option_info OPTIONS[] = {
    OPTION_BASELINES(offsetof(diff_settings, baselines), HPA_OPTION_NOT_IN_CONFIG),
    OPTION_FILES_ARE,
    {0}};

/* With --baseline every operand is a new run. Without, the first of two is the old one. */
static void read_sides(job *self, const diff_settings *own, hpa_runs runs[HPA_SIDES])
{
    hpa_strings paths[] = {baseline_files(self, &own->baselines), self->inputs};
    if (!paths[HPA_OLD].count && self->inputs.count > HPA_SIDES)
        hpa_fail(self->pool, HPA_UNSUPPORTED,
                 "`diff` takes OLD and NEW, not %zu files; for several runs give --baseline before "
                 "each old one",
                 self->inputs.count);
    if (!paths[HPA_OLD].count)
        for (int side = 0; side < HPA_SIDES; side++)
            paths[side] = (hpa_strings){self->inputs.items + side, 1, 0};
    for (int side = 0; side < HPA_SIDES; side++) {
        read_runs(self, &paths[side], &runs[side]);
        HPA_EACH (run, runs[side])
            tell_warnings(self, run->profile);
    }
    select_runs(self, runs, HPA_SIDES, NULL);
}

static void run_diff(job *self, const void *settings)
{
    const diff_settings *own = settings;
    const hpa_measure_choice *choices = self->options->choices;
    bool has_two_sides = self->inputs.count > 1 || own->baselines.count;
    if (!has_two_sides && choices[1].kind == HPA_BY_METRIC)
        hpa_fail(self->pool, HPA_UNSUPPORTED,
                 "name two profiles, or two moments of one, as in --snapshot 10 --snapshot 50 or "
                 "--at 1s --at 5s");
    hpa_runs runs[HPA_SIDES] = {0};
    if (has_two_sides) {
        read_sides(self, own, runs);
    } else {
        HPA_PUSH(self->pool, runs[HPA_OLD], read_input(self, self->inputs.items[0]));
        runs[HPA_NEWER] = runs[HPA_OLD];
    }
    const hpa_diff_result *changes = find_changes(self, runs);
    if (hpa_diff_at(changes, 0)->warning)
        warn(self, "mixed-runs", hpa_diff_at(changes, 0)->warning);
    present(self, runs[HPA_NEWER].items, hpa_changes_view(self->pool, changes, row_limits(self)),
            (presentation){.page = {HPA_DOCUMENT_PAGE, "diff", "Changes"},
                           .baseline_path = has_two_sides ? runs[HPA_OLD].items->path : NULL,
                           .is_comment = true});
}

const command_info diff_command = {
    .name = "diff",
    .purpose = "Shows which code's memory grew or shrank between two runs, or two moments",
    .answers = WHAT_CHANGED,
    .gloss = "compare two runs or moments",
    .examples = "diff base.hpz massif.out.123\n"
                "diff heaptrack.app.123.zst --at 10ms --at 2s",
    .operands = "OLD [NEW]",
    .most_inputs = SIZE_MAX,
    .formats = DOCUMENT_FORMATS,
    .compares_moments = true,
    .options = OPTIONS,
    .settings_size = sizeof(diff_settings),
    .follows_filters = true,
    .run = run_diff,
};
