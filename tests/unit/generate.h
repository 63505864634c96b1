/* Seeded profiles of every shape, and what the tests of the writers share. */
#pragma once

#include "support.h"

typedef enum {
    SHAPE_TIMELINE, /* as Massif records */
    SHAPE_POINTS,   /* as DHAT */
    SHAPE_CLASSES,  /* as an mpatrol profile */
    SHAPE_DUMP,     /* as TraceMalloc */
    SHAPE_TRACE,    /* as heaptrack */
    SHAPE_TOTALS,   /* as folded stacks */
    SHAPES
} profile_shape;

/* With `odd_names`, text holds whatever some format reserves. */
hpa_profile *generate_profile(hpa_pool *pool, uint64_t seed, profile_shape shape, bool odd_names);

/* A sampled dump with mappings, labels, metadata, and the columns "resident" and "swapped". */
hpa_profile *generate_sampled_profile(hpa_pool *pool, uint64_t seed);

typedef struct {
    hpa_text bytes;
    const char *remark;
    const char *refusal; /* NULL if it was written */
} conversion;

/* `metric` may be NULL. Any failure but a refusal fails the test. */
conversion convert_profile(hpa_pool *pool, const hpa_profile *profile, const char *format,
                           const char *metric);

/* The profile after writing it, and reading that without naming the format. */
hpa_profile *through_format(hpa_pool *pool, const hpa_profile *profile, const char *format,
                            const char *metric);

/* Every part of the model as text, so that two profiles can be compared. */
const char *describe_profile(hpa_pool *pool, const hpa_profile *profile);

/* A line "outer;inner VALUE" for each distinct stack of functions, sorted. With a `snapshot`, its
 * bytes in place of the metric's. */
const char *describe_stacks(hpa_pool *pool, const hpa_profile *profile, hpa_metric metric,
                            const hpa_snapshot *snapshot);
