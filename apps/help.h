#pragma once

#include "base/output.h"
#include "options.h"

/* For NULL, the overview. */
void write_help(hpa_output *output, const command_info *command);

/* "-o, --output FILE" */
const char *option_synopsis(hpa_pool *pool, const hpa_option_info *option);

#define EXIT_CODES                                                                                 \
    "0 done; 1 a budget is exceeded; 2 wrong usage, or the profile lacks what the command or a "   \
    "budget needs; 3 unreadable or malformed input, or failed output; 4 the program under `run` "  \
    "failed."
#define INPUTS                                                                                     \
    "FILE is a profile from Massif, DHAT, heaptrack, jemalloc, gperftools, pprof, memray, V8, "    \
    "mtrace, "                                                                                     \
    "mpatrol or TraceMalloc; a log with a leak report of Memcheck or LeakSanitizer; folded "       \
    "stacks; or an hpz file, as `run` writes. The format is recognised from the content. "         \
    "It may be compressed (gz, bz2, "                                                              \
    "xz, zst), and - is standard input."
