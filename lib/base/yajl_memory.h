/* yajl does not check its allocations. With its memory in a pool it need not, and its callbacks
 * may fail like any other function. */
#pragma once

#include "base/pool.h"

#include <yajl/yajl_common.h>

yajl_alloc_funcs hpa_yajl_memory(hpa_pool *pool);
