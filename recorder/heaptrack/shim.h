/* What `run` and the library that it preloads in front of heaptrack agree on. */
#pragma once

/* The variable that names a file of one byte, in which the library notes how far the program got.
 */
#define PROGRESS_VARIABLE "HPANALYZE_PROGRESS"

typedef enum { SHIM_NOT_LOADED, SHIM_LOADED, SHIM_EXITED } shim_progress;
