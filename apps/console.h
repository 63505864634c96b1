/* The terminal: its width and colour, and all that goes to standard error. */
#pragma once

#include "options.h"

/* Gives the request its width, its colour, and its ways to tell of warnings and progress. */
void attach_console(settings *self);

void print_error(const hpa_error *error);
