/* The one line on standard error that shows slow work, for a terminal. */
#pragma once

#include "base/progress.h"

/* Returns what shows the bytes read or written, once a second has passed. */
hpa_progress *start_progress(void);

/* Work that counts no bytes, such as an analysis or a search for symbols, shows the seconds. */
void start_clock(void);
void stop_clock(void);

/* Stops it unless `path` is a file: standard output, for NULL, may lead to the terminal. */
void stop_clock_for(const char *path);

void clear_progress(void);
