#include "job/progress_line.h"

#include "base/ratio.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static const double QUIET_SECONDS = 1, SECONDS_BETWEEN_UPDATES = 0.2;
static double next_update;

/* Shared with the signal's handler, and with the thread that reads. */
static atomic_bool is_showing, has_advanced, is_clock_running;
static atomic_uint seconds_passed;

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

void clear_progress(void)
{
    if (atomic_exchange(&is_showing, false))
        (void)fputs("\r\033[K", stderr);
}

static void show_bytes(const char *verb, uint64_t done, uint64_t size, bool is_over)
{
    has_advanced = true;
    if (is_over)
        clear_progress();
    if (is_over || seconds_now() < next_update)
        return;
    next_update = seconds_now() + SECONDS_BETWEEN_UPDATES;
    is_showing = true;
    (void)fprintf(stderr, "\rhpanalyze: %s %" PRIu64 " MiB", verb, done >> 20);
    if (size)
        (void)fprintf(stderr, " of %" PRIu64 " (%.0f%%)", size >> 20, 100 * hpa_ratio(done, size));
    (void)fputs("\033[K", stderr);
}

hpa_progress *start_progress(void)
{
    next_update = seconds_now() + QUIET_SECONDS;
    return show_bytes;
}

/* A signal's handler may not call printf, so the line is put together from its end. */
static void show_seconds(int signal_number)
{
    (void)signal_number;
    static const char START[] = "\rhpanalyze: working for ", END[] = " s\033[K";
    if (!is_clock_running)
        return;
    alarm(1);
    unsigned seconds = ++seconds_passed;
    if (atomic_exchange(&has_advanced, false))
        return;
    char line[64], *at = line + sizeof line - strlen(END);
    memcpy(at, END, sizeof END - 1);
    for (; seconds; seconds /= 10)
        *--at = (char)('0' + seconds % 10);
    at = memcpy(at - strlen(START), START, sizeof START - 1);
    int saved = errno;
    is_showing = write(STDERR_FILENO, at, (size_t)(line + sizeof line - at)) > 0;
    errno = saved;
}

void start_clock(void)
{
    is_clock_running = true;
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = show_seconds, .sa_flags = SA_RESTART},
              NULL);
    alarm(1);
}

void stop_clock(void)
{
    is_clock_running = false;
    clear_progress();
}

void stop_clock_for(const char *path)
{
    struct stat status;
    if (!path || (stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode)))
        stop_clock();
}
