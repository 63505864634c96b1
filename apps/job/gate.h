/* Budgets as a gate, for each command that takes them: prepare_gate, then read, then pass_gate. */
#pragma once

#include "job/previous_build.h"
#include "job/runs.h"

/* What the options below fill in. */
typedef struct {
    hpa_strings baselines;
    const char *history;
} gate_settings;

/* `field` is the offset of a gate_settings. */
// clang-format off
#define OPTIONS_OF_GATE(field) \
    OPTION_BASELINES((field) + offsetof(gate_settings, baselines), 0), \
    OPTION_HISTORY((field) + offsetof(gate_settings, history)), \
    OPTION_FILES_ARE, \
    {"max", 0, "METRIC[:RE]=SIZE", 0, NULL, 0, \
     "A limit for the whole program, for what is allocated under the functions that match RE, or with :* for each function that allocates. METRIC is one of --metric, rise-bytes or peak-rss-bytes; repeatable"}, \
    {"max-growth", 0, "METRIC[:RE]=PCT%", 0, NULL, 0, \
     "How much more than the baseline is allowed: 5%, 64KiB, or 5%,64KiB for whichever is more; repeatable"}, \
    {"max-step", 0, "METRIC[:RE]=PCT%", 0, NULL, 0, \
     "The same, but over the previous build in --history; repeatable"}, \
    {"heap-only", 0, NULL, 0, NULL, 0, \
     "Judge the recorded heap even if most of the process's memory lies outside it"}
// clang-format on

static inline bool has_budgets(const job *self)
{
    return self->options->budgets.count > 0;
}

typedef struct {
    hpa_runs baselines;  /* read, but not selected */
    const char *history; /* may be NULL */
} gate;

/* Fails for what is wrong with the budgets or the baselines. */
gate prepare_gate(job *self, const gate_settings *settings);

/* Judges runs of one program, which need only a path and a profile. Tells their warnings, sets the
 * job's exit status and writes its output, whatever the verdicts are. */
void pass_gate(job *self, const gate *checks, hpa_runs runs, new_build build);
