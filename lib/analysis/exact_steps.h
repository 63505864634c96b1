/* The steps of a value that has no noise. They need no statistics, however close together they are.
 */
#pragma once

#include "base/vec.h"

typedef HPA_VEC(hpa_shift) hpa_shifts;

typedef struct {
    const double *values;
    size_t count;
    const double *least;      /* for each build, the smallest change that counts; above 0 */
    const double *deviations; /* for each build, what is known of its noise; or NULL */
    size_t siblings;          /* how many series are searched, each a chance for a false alarm */
} hpa_build_series;

/* Whether the value takes a few levels by chance, as a program's does when its threads race. Such a
 * value also repeats to the byte, but it keeps returning to earlier levels. */
bool hpa_keeps_flipping(const hpa_build_series *series);

/* Each change of at least the least size, in order, where the builds around it show that the value
 * stays the same when nothing changes. */
hpa_shifts hpa_exact_steps(hpa_pool *pool, const hpa_build_series *series);
