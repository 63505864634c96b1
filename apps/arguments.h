/* From the command line to an invocation. */
#pragma once

#include "options.h"

typedef enum { WANTS_COMMAND, WANTS_HELP, WANTS_VERSION } request;

/* The job's pool and library options must be set. For general help the command stays NULL. */
request parse_arguments(invocation *self, int argc, char **argv);
