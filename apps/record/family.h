/* What only Linux tells about a process's children. */
#pragma once

#include "base/vec.h"

#include <sys/types.h>

/* The ids of our children that have not been collected. */
hpa_ids own_children(hpa_pool *pool);

/* Of a child that has ended and has not been collected: whether it collected any of its own. */
bool has_waited_for_children(hpa_pool *pool, pid_t child);
