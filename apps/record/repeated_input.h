/*
 * Gives each of several runs the same standard input. A file is rewound. A pipe is passed on as the
 * program reads it and is stored on the way, so a pipe that stays open holds nothing up. A terminal
 * or another device is left as it is.
 */
#pragma once

#include "base/pool.h"

typedef struct repeated_input repeated_input;

/* What comes through a pipe is stored in a nameless file in `directory`. */
repeated_input *repeated_input_new(hpa_pool *pool, const char *directory);

/* Returns the descriptor that is to be the standard input of the next run. */
int start_input(repeated_input *self);

/* For when all processes of the run have ended. Fails if the run did not get its whole input. */
void finish_input(repeated_input *self);
