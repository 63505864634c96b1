#include "arguments.h"
#include "console.h"
#include "help.h"

#ifdef HPA_WITH_PNG
#include "png.h"
#endif

#include <malloc.h>
#include <signal.h>
#include <unistd.h>

enum { EXIT_DONE, EXIT_OVER_BUDGET, EXIT_USAGE, EXIT_BAD_DATA };
enum { LARGE_BLOCK_BYTES = 128 * 1024 };

typedef struct {
    int argc;
    char **argv;
    bool budget_is_exceeded;
} invocation;

static void describe_program(const settings *self)
{
    hpa_output *output = hpa_output_to_descriptor(self->pool, STDOUT_FILENO, "standard output");
    if (self->wants_help)
        write_help(output, self->command);
    else
        hpa_print(output, "hpanalyze %s\n", hpa_version());
    hpa_output_finish(output);
}

static void run_program(hpa_pool *pool, void *argument)
{
    invocation *call = argument;
    settings self = {.pool = pool};
    parse_arguments(&self, call->argc, call->argv);
    if (self.wants_help || self.wants_version) {
        describe_program(&self);
        return;
    }
    attach_console(&self);
#ifdef HPA_WITH_PNG
    self.request.draw_png = hpa_draw_png;
#endif
    if (self.request.format == HPA_AS_PNG && self.request.output_is_terminal)
        hpa_fail(pool, HPA_UNSUPPORTED, "a PNG is not for a terminal; name a file with -o");
    hpa_job job = {.pool = pool, .request = &self.request};
    hpa_job_protect_inputs(&job, self.request.output_path);
    COMMANDS[self.command].run(&job);
    call->budget_is_exceeded = job.budget_is_exceeded;
}

int main(int argc, char **argv)
{
    /* As errors of write, a closed pipe keeps the exit code and a size limit leaves no stray file.
     */
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);
#ifdef M_MMAP_THRESHOLD
    /* Otherwise glibc raises it as arrays grow, then copies them and keeps the old memory. */
    mallopt(M_MMAP_THRESHOLD, LARGE_BLOCK_BYTES);
#endif
    invocation call = {argc, argv, false};
    hpa_error error;
    if (hpa_run(run_program, &call, &error))
        return call.budget_is_exceeded ? EXIT_OVER_BUDGET : EXIT_DONE;
    print_error(&error);
    return error.status == HPA_UNSUPPORTED ? EXIT_USAGE : EXIT_BAD_DATA;
}
