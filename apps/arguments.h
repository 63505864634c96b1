/* From the command line to a request. */
#pragma once

#include "options.h"

/* Unless help or the version is asked for, the request is complete and its command is known. For
 * general help the command is COMMAND_COUNT. */
void parse_arguments(settings *self, int argc, char **argv);
