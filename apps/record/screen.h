/* What `run` shows when it judges no budget. */
#pragma once

#include "record/keeping.h"

/* The summary of the first run, or of its largest process if each has a profile, below
 * a list of its programs. The commands that it
 * suggests name the file that was kept, if there is one. */
void show_summary(job *self, const whole_runs *runs, const keeping *kept);
