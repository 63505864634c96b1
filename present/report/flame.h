/* The geometry of the flame graph. */
#pragma once

#include "report/analyses.h"

typedef struct {
    double start, share; /* of the whole width */
    uint32_t level;
    hpa_symbol_id symbol;
    hpa_paint paint;
    const char *name, *figures;
} hpa_flame_box;

typedef struct {
    HPA_VEC(hpa_flame_box) boxes; /* each before those that it calls */
    uint32_t levels;
    double threshold; /* in percent: narrower stacks are joined */
    bool has_joined;  /* there are such stacks */
    bool is_too_deep; /* some frames have no row */
} hpa_flame;

/* Raises the threshold until there are `most_boxes` or fewer, unless the user set one. */
hpa_flame hpa_flame_of(const hpa_analyses *analyses, const hpa_breakdown *breakdown,
                       size_t most_boxes);

/* The root's row starts at `root_y`, and each level is `step` further down, or up if negative. */
void hpa_draw_flame(hpa_drawing *drawing, const hpa_flame *flame, double left, double width,
                    double root_y, double step);

/* From -3, shrank by most of itself, through 0 to 3. */
hpa_paint hpa_change_paint(int degree);
