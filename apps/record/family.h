/* What only Linux tells about a process's children. */
#pragma once

#include "base/vec.h"

#include <sys/types.h>

/* A descendant whose parent has ended becomes our child, so that we can wait for it. */
void adopt_orphans(void);

/* The ids of our children that have not been collected. */
hpa_ids own_children(hpa_pool *pool);

/* Of a child that has ended and has not been collected: whether it collected any of its own. */
bool has_waited_for_children(hpa_pool *pool, pid_t child);
