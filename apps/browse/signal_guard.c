#include "browse/signal_guard.h"

#include <signal.h>
#include <termios.h>
#include <unistd.h>

static const int FATAL_SIGNALS[] = {SIGHUP,  SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2,
                                    SIGALRM, SIGBUS, SIGSEGV, SIGABRT, SIGFPE,  SIGXCPU};

static struct {
    struct termios modes;
    char codes[256];
    size_t length;
} way_back;

/* The action is the default again by now, so the signal takes its course when this returns. */
static void restore_and_die(int number)
{
    tcsetattr(STDOUT_FILENO, TCSANOW, &way_back.modes);
    if (write(STDOUT_FILENO, way_back.codes, way_back.length) < 0)
        way_back.length = 0; /* the terminal has gone */
    (void)raise(number);
}

static void end_guard(void *earlier)
{
    for (size_t i = 0; i < HPA_COUNT(FATAL_SIGNALS); i++)
        sigaction(FATAL_SIGNALS[i], (struct sigaction *)earlier + i, NULL);
}

void guard_terminal(hpa_pool *pool)
{
    struct sigaction *earlier = HPA_NEW(pool, struct sigaction, HPA_COUNT(FATAL_SIGNALS)),
                     action = {.sa_handler = restore_and_die, .sa_flags = (int)SA_RESETHAND};
    tcgetattr(STDOUT_FILENO, &way_back.modes);
    for (size_t i = 0; i < HPA_COUNT(FATAL_SIGNALS); i++) {
        sigaction(FATAL_SIGNALS[i], NULL, &earlier[i]);
        if (earlier[i].sa_handler == SIG_DFL)
            sigaction(FATAL_SIGNALS[i], &action, NULL);
    }
    hpa_own(pool, earlier, end_guard);
}

void add_restoring_code(hpa_text code)
{
    if (code.length > sizeof way_back.codes - way_back.length)
        return;
    memcpy(way_back.codes + way_back.length, code.data, code.length);
    way_back.length += code.length;
}
