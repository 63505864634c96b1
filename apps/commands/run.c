#include "api/budgets.h"
#include "base/output_file.h"
#include "browse/recording.h"
#include "job/command.h"
#include "job/export.h"
#include "job/gate.h"
#include "model/units.h"
#include "record/baseline_update.h"
#include "record/ledger.h"
#include "record/screen.h"
#include "record/with_heaptrack.h"

typedef struct {
    profiler_kind profiler;
    size_t repeats;
    uint64_t sample_period;
    double duration, interval; /* in seconds */
    hpa_labels labels;
    bool updates_baseline;
    gate_settings gate;
    bool browses;
} run_settings;

static void set_repeats(hpa_pool *pool, const hpa_option_info *option, void *field,
                        const char *value)
{
    enum { MOST_RUNS = 1000 };
    *(size_t *)field = (size_t)hpa_option_number(pool, hpa_given(option, value), 1, MOST_RUNS);
}

static void set_sample_period(hpa_pool *pool, const hpa_option_info *option, void *field,
                              const char *value)
{
    enum { LONGEST_PERIOD = 1 << 30 };
    uint64_t *period = field;
    if (!hpa_parse_size(hpa_text_of(value), period) || !*period || *period > LONGEST_PERIOD)
        hpa_reject_option(pool, hpa_given(option, value), "a size from 1 to 1GiB, such as 512KiB");
}

static void set_seconds(hpa_pool *pool, const hpa_option_info *option, void *field,
                        const char *value)
{
    double *seconds = field;
    if (!hpa_parse_seconds(hpa_text_of(value), seconds) || *seconds <= 0)
        hpa_reject_option(pool, hpa_given(option, value), "a time in ms, s, min or h, such as 30s");
}

#define AT(member) offsetof(run_settings, member)

// clang-format off
static const hpa_option_info OPTIONS[] = {
    {"with", 0, PROFILER_NAMES, 0, set_choice, AT(profiler),
     "The profiler (default: the baseline's, else our own)"},
    {"sample", 0, "BYTES", 0, set_sample_period, AT(sample_period),
     "Record about one allocation for every BYTES allocated, and estimate the rest"},
    {"duration", 0, "TIME", 0, set_seconds, AT(duration),
     "End the recording after this time, and then the program"},
    {"every", 0, "TIME", 0, set_seconds, AT(interval),
     "Rewrite the output this often while the program runs"},
    {"repeat", 0, "N", 0, set_repeats, AT(repeats),
     "Record N runs, each with the same standard input"},
    {"browse", 0, NULL, HPA_OPTION_NOT_IN_CONFIG, hpa_set_flag, AT(browses),
     "Then explore the recording in the terminal, as `browse` does"},
    OPTION_TO,
    OPTION_LABEL(AT(labels)),
    {"update-baseline", 0, NULL, HPA_OPTION_NOT_IN_CONFIG, hpa_set_flag, AT(updates_baseline),
     "Store the recording as the baseline, unless the run fails, and judge no budget"},
    OPTIONS_OF_GATE(AT(gate)),
    {0},
};
// clang-format on

static void judge_runs(job *self, const gate *checks, const keeping *kept, const whole_runs *runs)
{
    new_build build = {0};
    if (kept->kind == KEEPS_PROFILE)
        HPA_PUSH(self->pool, build.paths,
                 is_by_process(kept->place.path) ? process_path(
                     self->pool, kept->place.path, runs->items->recorded.processes.items->id)
                                                 : kept->place.path);
    HPA_EACH (label, *kept->labels)
        build.commit = hpa_same(label->key, "commit") ? label->value : build.commit;
    pass_gate(self, checks, inputs_of_runs(self, runs), build);
}

/* Profilers differ in what they count, so a run is recorded as its baseline was. */
static profiler_kind profiler_of(hpa_pool *pool, const hpa_runs *baselines)
{
    const hpa_profile *baseline = baselines->count ? baselines->items->profile : NULL;
    /* One of our own may have been stored in another profiler's format. */
    if (!baseline || !baseline->format_traits.run_with
        || hpa_same(baseline->coverage.recorder, OWN_RECORDER_NAME))
        return ANY_PROFILER;
    return 1
           + hpa_option_choice(pool, (hpa_named_option){"with", baseline->format_traits.run_with},
                               PROFILER_NAMES);
}

/* Of Valgrind's tools, DHAT compares best, but only Massif has a timeline. */
static bool is_for_comparing(const job *self, const keeping *kept)
{
    return !hpa_budgets_need_timeline(self->options) && !self->options->has_span
           && (kept->is_hpz || has_budgets(self));
}

/* A configuration that names a baseline also applies to the command that is meant to record it. */
static void refuse_own_baseline(const job *self, const hpa_strings *baselines)
{
    const char *output = self->output_path;
    /* A baseline may be a folder of runs. */
    HPA_EACH (baseline, *baselines)
        if (output
            && (hpa_is_same_output(self->pool, output, *baseline)
                || hpa_is_same_output(
                    self->pool, output,
                    hpa_format(self->pool, "%s/%s", *baseline, hpa_base_name(output)))))
            hpa_fail(self->pool, HPA_UNSUPPORTED,
                     "%s is both the output and the baseline; to record a new baseline, give "
                     "--update-baseline in place of -o",
                     output);
}

static void require_own_recorder(const job *self, const run_settings *own, const profiler *tool)
{
    const char *option = own->sample_period  ? "--sample"
                         : own->duration > 0 ? "--duration"
                         : own->interval > 0 ? "--every"
                                             : NULL;
    if (option && tool->kind != OWN_RECORDER)
        hpa_fail(self->pool, HPA_UNSUPPORTED,
                 "%s needs our own recorder, and this run is recorded with %s%s", option,
                 tool->title, own->profiler ? "" : ", as its baseline was");
}

static void run_run(job *self, const void *settings)
{
    const run_settings *own = settings;
    if (own->browses)
        require_browsable(self);
    refuse_own_baseline(self, &own->gate.baselines);
    if (own->updates_baseline && own->interval > 0)
        hpa_fail(
            self->pool, HPA_UNSUPPORTED,
            "--every would replace the baseline before the run is known to end well; leave it out");
    baseline_update update = own->updates_baseline
                                 ? plan_baseline_update(self, &own->gate.baselines)
                                 : (baseline_update){0};
    gate checks = has_budgets(self) && !own->updates_baseline ? prepare_gate(self, &own->gate)
                                                              : (gate){.baselines = update.old};
    if (!has_budgets(self) && !own->updates_baseline
        && (own->gate.history || own->gate.baselines.count))
        remark(self, "there is no budget, so the run is not compared with a baseline or a history");
    size_t repeats = own->repeats ? own->repeats : update.repeats;
    keeping kept = plan_keeping(self, &own->labels, repeats);
    if (own->interval > 0)
        require_rewritable(self, &kept);
    if (own->interval > 0 && own->repeats > 1)
        hpa_fail(self->pool, HPA_UNSUPPORTED, "--every follows a single run; leave out --repeat");
    hpa_require_known_budgets(self->pool, self->options);
    if (self->format == AS_JUNIT && !has_budgets(self))
        hpa_fail(self->pool, HPA_UNSUPPORTED,
                 "JUnit holds the verdicts on budgets, and there is none");
    profiler tool = choose_profiler(
        self->pool, own->profiler ? own->profiler : profiler_of(self->pool, &checks.baselines),
        self->inputs.items[0], is_for_comparing(self, &kept));
    require_own_recorder(self, own, &tool);
    if (tool.kind == HEAPTRACK)
        require_fit_for_heaptrack(self->pool, &self->inputs);
    tool.sample_period = own->sample_period;
    tool.separates_processes = kept.kind == KEEPS_PROFILE && is_by_process(kept.place.path);
    require_fitting_format(self, &kept, &tool);

    announce_recording(self, &tool);
    whole_runs runs = record_runs(self, &tool,
                                  &(run_plan){.repeats = repeats,
                                              .ignores_children = own->profiler == HEAPTRACK,
                                              .must_finish = update.old.count > 0,
                                              .duration = own->duration,
                                              .interval = own->interval,
                                              .keep_interim = keep_interim,
                                              .context = &kept});
    if (own->updates_baseline) {
        update_baseline(self, &update, &kept, &runs);
        return;
    }
    keep_runs(self, &kept, &runs);
    if (own->browses)
        browse_recording(self, &runs, &kept);
    if (has_budgets(self) && self->exit_status == EXIT_DONE) {
        judge_runs(self, &checks, &kept, &runs);
        return;
    }
    HPA_EACH (run, runs)
        tell_warnings(self, run->sum);
    if (has_budgets(self))
        remark(self, "no budget was judged");
    /* JUnit has no place for a summary, and a file without a failure would look like a pass. */
    if (self->format != AS_JUNIT)
        show_summary(self, &runs, &kept);
}

const command_info run_command = {
    .name = "run",
    .purpose = "Record a program and its children, and show the summary or check budgets",
    .answers = WHO_HOLDS_IT,
    .gloss = "record a program's memory",
    .examples = "run -- ./app\n"
                "run -o base.hpz --repeat 3 -- ./app input.txt\n"
                "run --baseline ci/baseline.hpz --update-baseline -- ./app\n"
                "run -o app.hpz --duration 10min --every 30s -- ./app\n"
                "run --max peak-bytes=64MiB --max end-bytes=1MiB -- ./app",
    .operands = "-- PROGRAM [ARGUMENT...]",
    .most_inputs = SIZE_MAX,
    .takes_program = true,
    .formats = DOCUMENT_FORMATS | HPA_BIT(AS_JUNIT),
    .options = OPTIONS,
    .settings_size = sizeof(run_settings),
    .refuses = HPA_SETS_INPUT_FORMAT,
    .follows_filters = true,
    .run = run_run,
};
