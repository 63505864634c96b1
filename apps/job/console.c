#include "job/console.h"

#include "base/unicode.h"
#include "job/log_guard.h"
#include "job/progress_line.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

static void print_message(hpa_pool *pool, void *message)
{
    hpa_output *line = hpa_output_to_memory(pool), *guarded = guard_log(line, false);
    hpa_print(guarded, "hpanalyze: %s\n", hpa_printable(pool, message));
    hpa_output_finish(guarded);
    clear_progress();
    (void)fputs(hpa_buffer_string(pool, &line->pending), stderr);
}

void tell(const console *self, hpa_pool *pool, const char *level, const char *message)
{
    if (!self->is_quiet)
        print_message(pool, hpa_format(pool, "%s: %s", level, message));
}

static size_t terminal_columns(bool is_terminal)
{
    enum { USUAL = 80 };
    hpa_text variable = hpa_text_of(getenv("COLUMNS"));
    uint64_t columns = 0;
    struct winsize window;
    if (!hpa_take_decimal(&variable, &columns) && is_terminal)
        columns =
            ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col ? window.ws_col : USUAL;
    return columns ? (size_t)HPA_MIN(HPA_MAX(columns, NARROWEST_TERMINAL), WIDEST_TERMINAL) : 0;
}

bool wants_colour(const console *self)
{
    return self->colour == COLOUR_ALWAYS
           || (self->colour == COLOUR_AUTO && !hpa_text_of(getenv("NO_COLOR")).length);
}

hpa_progress *attach_console(console *self, bool writes_standard_output)
{
    self->output_is_terminal = writes_standard_output && isatty(STDOUT_FILENO);
    if (!self->columns && writes_standard_output)
        self->columns = terminal_columns(self->output_is_terminal);
    bool is_dumb = hpa_same(getenv("TERM"), "dumb");
    self->is_coloured = self->colour == COLOUR_ALWAYS
                        || (self->output_is_terminal && !is_dumb && wants_colour(self));
    return !self->is_quiet && isatty(STDERR_FILENO) && !is_dumb ? start_progress() : NULL;
}

void print_error(const hpa_error *error)
{
    if (!hpa_run(print_message, (char *)error->message, NULL))
        (void)fputs("hpanalyze: out of memory\n", stderr);
}
