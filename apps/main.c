#include "arguments.h"
#include "base/output_file.h"
#include "base/platform.h"
#include "help.h"
#include "job/progress_line.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

typedef struct {
    int argc;
    char **argv;
    invocation call;
} process;

static void describe_program(hpa_pool *pool, request wanted, const command_info *command)
{
    hpa_output *output = hpa_output_to_descriptor(pool, STDOUT_FILENO, "standard output");
    if (wanted == WANTS_HELP)
        write_help(output, command);
    else
        hpa_print(output, "hpanalyze %s\n", hpa_version());
    hpa_output_finish(output);
}

static void free_options(void *options)
{
    hpa_options_free(options);
}

static void run_program(hpa_pool *pool, void *argument)
{
    process *self = argument;
    invocation *call = &self->call;
    *call = (invocation){
        .job = {.pool = pool, .options = hpa_own(pool, hpa_options_new(NULL), free_options)}};
    request wanted = parse_arguments(call, self->argc, self->argv);
    if (wanted != WANTS_COMMAND) {
        describe_program(pool, wanted, call->command);
        return;
    }
    job *work = &call->job;
    work->options->reading.progress = attach_console(&work->console, !work->output_path);
    /* A recorded program has the terminal to itself. */
    if (work->options->reading.progress && !call->command->takes_program)
        start_clock();
    if (work->format == AS_PNG && work->console.output_is_terminal)
        hpa_fail(pool, HPA_UNSUPPORTED, "a PNG is not for a terminal; name a file with -o");
    /* `run` has its own word for an output that is also its baseline. */
    if (!call->command->takes_program || !work->output_path)
        check_outputs(work);
    settle_privacy(work, call->command->takes_program);
    const hpa_select_options *filters = &work->options->selecting;
    if (call->command->follows_filters && hpa_has_filters(filters))
        set_library_option(work, "keep-events", NULL);
    /* A filter needs the rates too, for the bounds of its own peak. */
    work->options->reading.skips_rates = call->command->skips_rates && !hpa_has_filters(filters);
    call->command->run(work, call->settings);
}

/* The next file to be opened would take the place of a closed one, and get what is meant for it.
 * Each is opened the wrong way round, so that using it still fails. */
static void fill_standard_streams(void)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0)
            (void)open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

int main(int argc, char **argv)
{
    fill_standard_streams();
    /* Ignore both signals, so that `write` fails instead. A closed pipe then keeps our exit code,
     * and a limit on file size lets us remove the unfinished file. */
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);
    hpa_map_large_blocks();
    process self = {.argc = argc, .argv = argv};
    hpa_error error;
    bool is_done = hpa_run(run_program, &self, &error);
    stop_clock();
    /* A command settles its exit status before it writes, so a closed pipe does not change it. */
    if (is_done || error.status == HPA_STOPPED)
        return self.call.job.exit_status;
    print_error(&error);
    if (self.call.job.exit_status == EXIT_PROGRAM_FAILED)
        return EXIT_PROGRAM_FAILED;
    return error.status == HPA_UNSUPPORTED ? EXIT_USAGE : EXIT_BAD_DATA;
}
