/* Looks at a program's file before it is started. Both the recorder and `run` are built with this.
 */
#pragma once

#include "protocol.h"

/* The path is relative to the descriptor `folder`, or empty for that descriptor's own file. A
 * script is judged by its interpreter. */
obstacle obstacle_in_file(int folder, const char *path);

/* Whether a list of libraries, such as LD_PRELOAD's, has a sanitizer that replaces malloc. */
bool names_sanitizer(const char *libraries);

/* With the recorder in LD_PRELOAD, such a program would complain or refuse to start. The others
 * ignore the variable and pass it on, so that their children are recorded. */
static inline bool forbids_preloading(obstacle found)
{
    return found == OBSTACLE_OTHER_MACHINE || found == OBSTACLE_OTHER_LIBC
           || found == OBSTACLE_SANITIZER || found == OBSTACLE_OUT_OF_REACH;
}
