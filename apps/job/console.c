#include "job/console.h"

#include "base/ratio.h"
#include "base/unicode.h"
#include "job/log_guard.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

static const double QUIET_SECONDS = 1, SECONDS_BETWEEN_UPDATES = 0.2;
static double next_update;
static bool progress_is_showing;

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void clear_progress(void)
{
    if (progress_is_showing)
        (void)fputs("\r\033[K", stderr);
    progress_is_showing = false;
}

static void show_progress(const char *verb, uint64_t done, uint64_t size, bool is_over)
{
    if (is_over)
        clear_progress();
    if (is_over || seconds_now() < next_update)
        return;
    next_update = seconds_now() + SECONDS_BETWEEN_UPDATES;
    progress_is_showing = true;
    (void)fprintf(stderr, "\rhpanalyze: %s %" PRIu64 " MiB", verb, done >> 20);
    if (size)
        (void)fprintf(stderr, " of %" PRIu64 " (%.0f%%)", size >> 20, 100 * hpa_ratio(done, size));
    (void)fputs("\033[K", stderr);
}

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

hpa_progress *attach_console(console *self, bool writes_standard_output)
{
    self->output_is_terminal = writes_standard_output && isatty(STDOUT_FILENO);
    if (!self->columns && writes_standard_output)
        self->columns = terminal_columns(self->output_is_terminal);
    bool is_dumb = hpa_same(getenv("TERM"), "dumb"),
         wants_colour = !hpa_text_of(getenv("NO_COLOR")).length && !is_dumb;
    self->is_coloured =
        self->colour == COLOUR_ALWAYS
        || (self->colour == COLOUR_AUTO && self->output_is_terminal && wants_colour);
    next_update = seconds_now() + QUIET_SECONDS;
    return !self->is_quiet && isatty(STDERR_FILENO) && !is_dumb ? show_progress : NULL;
}

void print_error(const hpa_error *error)
{
    if (!hpa_run(print_message, (char *)error->message, NULL))
        (void)fputs("hpanalyze: out of memory\n", stderr);
}
