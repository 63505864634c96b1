/* `run --browse`. */
#pragma once

#include "record/keeping.h"

/* Fails before the program runs if its recording could not be browsed. */
void require_browsable(const job *self);

/* Opens the browser on the typical run, with all its processes. */
void browse_recording(job *self, const whole_runs *runs, const keeping *kept);
