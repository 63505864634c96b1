#include "base/interrupt.h"

#include <pthread.h>

static const int SIGNALS[] = {SIGINT, SIGTERM, SIGHUP};

hpa_interrupts hpa_hold_interrupts(void)
{
    hpa_interrupts interrupts;
    sigset_t blocked;
    sigemptyset(&interrupts.held);
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    for (size_t i = 0; i < HPA_COUNT(SIGNALS); i++) {
        struct sigaction action;
        sigaction(SIGNALS[i], NULL, &action);
        if (action.sa_handler == SIG_DFL && !sigismember(&blocked, SIGNALS[i]))
            sigaddset(&interrupts.held, SIGNALS[i]);
    }
    pthread_sigmask(SIG_BLOCK, &interrupts.held, NULL);
    return interrupts;
}

bool hpa_is_interrupted(const hpa_interrupts *interrupts)
{
    sigset_t pending;
    sigpending(&pending);
    for (size_t i = 0; i < HPA_COUNT(SIGNALS); i++)
        if (sigismember(&interrupts->held, SIGNALS[i]) && sigismember(&pending, SIGNALS[i]))
            return true;
    return false;
}

void hpa_release_interrupts(hpa_interrupts *interrupts)
{
    sigset_t held = interrupts->held;
    sigemptyset(&interrupts->held);
    pthread_sigmask(SIG_UNBLOCK, &held, NULL);
}
