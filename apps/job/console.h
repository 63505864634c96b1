/* The terminal: its width and colour, and all that goes to standard error. */
#pragma once

#include "base/progress.h"

enum { NARROWEST_TERMINAL = 40, WIDEST_TERMINAL = 10000 };

typedef struct {
    /* From the options. */
    enum { COLOUR_AUTO, COLOUR_ALWAYS, COLOUR_NEVER } colour;
    bool is_quiet;
    size_t columns; /* 0 if there is neither a width nor a terminal */

    bool output_is_terminal, is_coloured;
} console;

/* Whether the user would have colour on a terminal. */
bool wants_colour(const console *self);

/* Settles width and colour. Returns how to show progress, or NULL. */
hpa_progress *attach_console(console *self, bool writes_standard_output);

/* "hpanalyze: LEVEL: MESSAGE", unless it is quiet. */
void tell(const console *self, hpa_pool *pool, const char *level, const char *message);

void print_error(const hpa_error *error);
