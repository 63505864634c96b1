/* How a public call makes a result that outlives it. */
#pragma once

#include "base/pool.h"

/* Builds a result in `pool`, and stores that pool in it so that it can be freed. */
typedef void *hpa_maker(hpa_pool *pool, const void *arguments);

/* NULL on failure, with nothing left allocated. */
void *hpa_make_handle(hpa_maker *make, const void *arguments, hpa_error *error);
