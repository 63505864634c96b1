/* The shape of one site's live bytes over time. shape.c has the rule for each. */
#pragma once

#include "base/statistics.h"

/* In the order in which they are listed. The first two are the steady risers. */
typedef enum {
    HPA_SHAPE_GROWING,
    HPA_SHAPE_SAWTOOTH, /* comes and goes, above a floor that rises */
    HPA_SHAPE_SLOWING,  /* still rises, ever more slowly */
    HPA_SHAPE_UNEVEN,   /* still rises, but not for long enough or not steadily */
    HPA_SHAPE_STEP,
    HPA_SHAPE_LEVELLED,
    HPA_SHAPE_BURST,
    HPA_SHAPES
} hpa_growth_shape;

extern const char *const hpa_shape_names[HPA_SHAPES];

static inline bool hpa_rises_steadily(hpa_growth_shape shape)
{
    return shape <= HPA_SHAPE_SAWTOOTH;
}

enum { HPA_FEWEST_SHAPE_POINTS = 4, HPA_MOST_SHAPE_POINTS = 128 };

typedef struct {
    hpa_growth_shape shape;
    size_t start;      /* the point from which the next two hold */
    double slope;      /* of a sawtooth, that of its floor */
    double steadiness; /* Kendall's tau, and 0 where that is negative */
    /* The last third's rise as a share of the first third's. 1 if it keeps the middle third's pace:
     * then the fast start was warm-up. */
    double late_pace;
} hpa_shape_fit;

/* Takes 1 to HPA_MOST_SHAPE_POINTS points, whose times rise. `period` is the mean bytes between
 * two samples, or 0 for exact figures. */
hpa_shape_fit hpa_shape_of(const hpa_data_point *points, size_t count, double period);
