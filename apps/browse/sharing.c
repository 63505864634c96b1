#include "browse/sharing.h"

#include "base/shell.h"
#include "job/page_folder.h"
#include "job/present.h"
#include "transform/redact.h"

#include <errno.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

/* ---- The command line ---- */

const char *command_line_of(hpa_pool *pool, page *shown)
{
    /* What changes the figures, besides the options that every suggested command repeats. */
    static const char FURTHER[] = "by|depth|keep-allocators|full-names|threshold|" MEASURE_OPTIONS;
    const step *now = shown->step;
    hpa_input input = now->input;
    if (input.is_transient)
        hpa_fail(pool, HPA_UNSUPPORTED,
                 "No file holds this recording; `run -o app.hpz` saves one. The key w still writes "
                 "a report.");
    page_command command = shown->kind->command(shown);
    /* The other commands read one file at a time. */
    if (input.operands && !command.takes_series)
        command = (page_command){.name = "browse"};
    hpa_named_options all = hpa_repeated_options(pool, now->job.options);
    HPA_EACH (option, now->given)
        if (hpa_matches_any(FURTHER, option->name))
            HPA_PUSH(pool, all, *option);
    input.pool = pool;
    input.repeated = (hpa_named_options){0};
    HPA_EACH (option, all)
        if (!command.left_out || !hpa_matches_any(command.left_out, option->name))
            HPA_PUSH(pool, input.repeated, *option);
    for (size_t i = 0; i < HPA_COUNT(command.options); i++)
        if (command.options[i].name)
            HPA_PUSH(pool, input.repeated, command.options[i]);
    /* A name such as "-[Cache add:]" would be taken for an option, unless it comes after "--". */
    bool goes_last = command.operand && command.operand[0] == '-';
    if (command.operand && !goes_last)
        input.operands = hpa_format(pool, "%s %s", hpa_shell_path(pool, input.path),
                                    hpa_shell_word(pool, command.operand));
    const char *line = hpa_command_line(&input, command.name, (hpa_named_option){0});
    if (!line)
        hpa_fail(pool, HPA_UNSUPPORTED, "The command is too long for a shell.");
    return goes_last ? hpa_format(pool, "%s -- %s", line, hpa_shell_word(pool, command.operand))
                     : line;
}

/* ---- The report ---- */

const char *unused_report_name(hpa_pool *pool)
{
    const char *name = "report.html";
    for (unsigned copy = 2; access(name, F_OK) == 0; copy++)
        name = hpa_format(pool, "report-%u.html", copy);
    return name;
}

typedef struct {
    const step *shown;
    const char *path;
} report_task;

static hpa_input published_input(job *writer, const hpa_input *shown)
{
    /* Only this process's copy of the profile changes. */
    hpa_profile *profile = (hpa_profile *)shown->profile;
    if (writer->whole_patterns)
        redact_under_patterns(writer->pool, profile, writer->options, writer->whole_patterns);
    else if (writer->options->redacts)
        hpa_redact(writer->pool, profile);
    hpa_input input = select_input(writer, writer->pool, shown->path, profile);
    input.is_transient = shown->is_transient;
    input.operands =
        shown->operands ? published_text(publication_of(writer), shown->operands) : NULL;
    return input;
}

static void write_in_child(hpa_pool *pool, void *argument)
{
    const report_task *task = argument;
    const step *shown = task->shown;
    job writer = shown->job;
    writer.pool = pool;
    writer.format = AS_HTML;
    writer.output_path = task->path;
    writer.options = options_from(pool, shown->subject, &shown->given);
    writer.options->selecting.wrappers = shown->input.selection->options.wrappers;
    writer.whole_patterns = NULL;
    settle_privacy(&writer, false);
    hpa_input input = published_input(&writer, &shown->input), baseline = {0};
    if (shown->baseline.profile)
        baseline = published_input(&writer, &shown->baseline);
    hpa_report_options options = page_options(&writer);
    options.baseline_path = baseline.path;
    options.source_root = shown->subject->source_root;
    page_folder pages = start_pages(&writer, &options);
    write_page(&pages, shown->input.path, &input, baseline.profile ? &baseline : NULL);
    finish_pages(&pages);
}

/* A report leaves out the program's arguments and home directories, and that is done to the profile
 * in place. So a child process writes it, and sends back an hpa_error. */
void write_report(hpa_pool *pool, const step *shown, const char *path)
{
    int ends[2];
    if (pipe(ends) != 0)
        hpa_fail(pool, HPA_BAD_OUTPUT, "cannot write %s: %s", path, strerror(errno));
    hpa_error error = {.status = HPA_BAD_OUTPUT, .message = "the report could not be written"};
    pid_t child = fork();
    if (!child) {
        /* With the default actions, an interrupt removes the unfinished file. */
        (void)signal(SIGINT, SIG_DFL);
        (void)signal(SIGTERM, SIG_DFL);
        (void)signal(SIGHUP, SIG_DFL);
        hpa_run(write_in_child, &(report_task){shown, path}, &error);
        _exit(write(ends[1], &error, sizeof error) < 0);
    }
    close(ends[1]);
    while (read(ends[0], &error, sizeof error) < 0 && errno == EINTR)
        continue;
    close(ends[0]);
    if (child > 0)
        waitpid(child, NULL, 0);
    require_success(pool, error.status == HPA_OK, &error);
}
