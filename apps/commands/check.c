#include "job/command.h"
#include "job/gate.h"

static const hpa_option_info OPTIONS[] = {OPTIONS_OF_GATE(0), {0}};

static void run_check(job *self, const void *settings)
{
    gate checks = prepare_gate(self, settings);
    hpa_runs runs = {0};
    read_runs(self, &self->inputs, &runs);
    pass_gate(self, &checks, runs, (new_build){.paths = self->inputs});
}

const command_info check_command = {
    .name = "check",
    .purpose = "Checks profiles against memory limits (budgets), and fails if one is exceeded",
    .answers = WHAT_CHANGED,
    .gloss = "fail CI over a memory limit",
    .examples = "check massif.out.123 --max peak-bytes=64MiB --max 'peak-bytes:Cache::=8MiB'\n"
                "check heaptrack.app.123.zst --max rise-bytes=64KiB\n"
                "check massif.out.123 --baseline base.hpz --max-growth peak-bytes=5% -o junit.xml",
    .operands = "FILE...",
    .most_inputs = SIZE_MAX,
    .formats = DOCUMENT_FORMATS | HPA_BIT(AS_JUNIT),
    .refuses = HPA_SETS_MOMENT,
    .ignores = HPA_SETS_METRIC,
    .options = OPTIONS,
    .settings_size = sizeof(gate_settings),
    .run = run_check,
};
