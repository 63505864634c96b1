#include "browse/browse.h"
#include "base/file_tree.h"
#include "base/shell.h"
#include "browse/display.h"
#include "job/command.h"
#include "job/dump_folder.h"
#include "job/series.h"

typedef struct {
    const char *source_root, *baseline_path;
} browse_settings;

#define AT(member) offsetof(browse_settings, member)

// clang-format off
static const hpa_option_info OPTIONS[] = {
    {"source-root", 0, "DIR", HPA_OPTION_IS_PATH, hpa_set_string, AT(source_root),
     "Look for source files under DIR (default: the working directory)"},
    OPTION_BASELINE(AT(baseline_path)),
    {0},
};
// clang-format on

/* A pipe cannot be read again for a span, so its events are kept from the start. */
static const hpa_profile *read_whole_run(const job *self, const char *path)
{
    hpa_options options = *self->options;
    options.reading.keeps_events |= is_pipe(path);
    job reading = *self;
    reading.options = &options;
    return read_silently(&reading, self->pool, path);
}

static browsed_file file_of(job *self, const char *path, const hpa_profile *profile)
{
    tell_warnings(self, profile);
    bool lacks_events = hpa_is_trace(profile) && !profile->event_log && !is_pipe(path);
    return (browsed_file){.input = {.path = published_path(publication_of(self), path),
                                    .profile = profile,
                                    .is_transient = is_pipe(path)},
                          .trace_path = lacks_events ? path : NULL};
}

/* The dumps of one process become one timeline, and any other file stands alone. */
static browsed_files read_files(job *self)
{
    const char *first_path = self->inputs.items[0];
    browsed_files files = {0};
    if (self->inputs.count == 1 && hpa_is_directory(first_path)) {
        hpa_runs processes = read_dump_folder(self, first_path, 1);
        HPA_EACH (process, processes)
            HPA_PUSH(self->pool, files, (browsed_file){.input = *process});
        return files;
    }
    hpa_input series;
    const hpa_profile *first = read_whole_run(self, first_path);
    if (hpa_is_dump(first) && try_as_series(self, first, &series)) {
        HPA_PUSH(self->pool, files, (browsed_file){.input = series});
        return files;
    }
    HPA_EACH (path, self->inputs)
        HPA_PUSH(self->pool, files,
                 file_of(self, *path, files.count ? read_whole_run(self, *path) : first));
    return files;
}

static uint64_t size_of(const browsed_file *file)
{
    const hpa_profile *profile = file->input.profile;
    return profile->totals[hpa_default_metric(profile, profile->metrics)];
}

static void run_browse(job *self, const void *argument)
{
    const browse_settings *settings = argument;
    if (self->output_path)
        hpa_fail(self->pool, HPA_UNSUPPORTED,
                 "`browse` takes no -o; its key w writes a report, and so does `hpanalyze report`");
    const char *file = hpa_shell_path(self->pool, self->inputs.items[0]);
    require_terminal(self->pool,
                     hpa_format(self->pool,
                                "`hpanalyze %s` prints the largest sites, `hpanalyze blame %s "
                                "FUNCTION` one function, and `hpanalyze report` writes a page",
                                file, file));
    set_library_option(self, "survey-pages", NULL);
    /* The whole run is read, so that the user can pick any span of it. */
    self->options->has_span = false;
    browsed subject = {
        .job = self, .files = read_files(self), .source_root = settings->source_root};
    browsed_file baseline;
    if (settings->baseline_path) {
        baseline =
            file_of(self, settings->baseline_path, read_whole_run(self, settings->baseline_path));
        subject.baseline = &baseline;
    }
    size_t largest = 0;
    for (size_t i = 1; i < subject.files.count; i++)
        if (size_of(&subject.files.items[i]) > size_of(&subject.files.items[largest]))
            largest = i;
    browse(&subject, largest);
}

const command_info browse_command = {
    .name = "browse",
    .purpose = "Explores a profile in the terminal: callers, source, a flame graph, and any span",
    .answers = WHO_HOLDS_IT,
    .gloss = "explore it in the terminal",
    .examples = "browse heaptrack.app.123.zst\n"
                "browse massif.out.123 --baseline base.hpz --source-root .",
    .operands = "FILE...|DIR",
    .most_inputs = SIZE_MAX,
    .formats = HPA_BIT(AS_TEXT),
    .options = OPTIONS,
    .settings_size = sizeof(browse_settings),
    .refuses = HPA_SETS_TOP,
    .ignores = HPA_SETS_FORMAT | HPA_SETS_WIDTH,
    .run = run_browse,
};
