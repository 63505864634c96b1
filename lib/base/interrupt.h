/* Holds back SIGINT, SIGTERM and SIGHUP while a temporary file exists, so that none stays behind.
 */
#pragma once

#include "base/pool.h"

#include <signal.h>

typedef struct {
    sigset_t held;
} hpa_interrupts;

/* Only those that would end the process at once: a signal that the program handles is its own. */
hpa_interrupts hpa_hold_interrupts(void);

/* Whether one is waiting. The caller then gives up, removes its files, and releases them. */
bool hpa_is_interrupted(const hpa_interrupts *interrupts);

/* One that is waiting now takes its course. May be called twice. */
void hpa_release_interrupts(hpa_interrupts *interrupts);
