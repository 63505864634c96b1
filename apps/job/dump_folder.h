/* A folder of heap dumps, which may be of several processes. */
#pragma once

#include "job/job.h"
#include "views/spread_cells.h"

/* One input with a timeline for each process that has at least `fewest_dumps`, in the order of
 * their files' names. Hidden files are left out, and so are others that are no dumps, with a
 * warning. Fails if no process has enough. */
hpa_runs read_dump_folder(job *self, const char *folder, size_t fewest_dumps);
