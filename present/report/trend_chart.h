/* The geometry of one figure over the builds. */
#pragma once

#include "measure/trend_result.h"
#include "report/drawing.h"

typedef struct {
    const hpa_trend *trend;
    size_t metric;
    uint32_t site;        /* HPA_NONE for the total */
    const double *values; /* by build */
    double highest;       /* of all charts that share the scale */
    hpa_paint paint;
} hpa_build_plot;

/* The figure as a line from 0, with the changes that it takes part in. Fills the whole drawing. */
void hpa_draw_builds(hpa_drawing *drawing, const hpa_build_plot *plot);

/* Whether a change is one of this metric and, unless it is HPA_NONE, of this site. */
bool hpa_change_concerns(const hpa_trend_change *change, size_t metric, uint32_t site);
