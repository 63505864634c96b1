/* The geometry of memory over time. */
#pragma once

#include "measure/rate.h"
#include "render/document.h"
#include "report/analyses.h"

typedef struct {
    const char *name;
    hpa_paint paint;
    hpa_symbol_id symbol; /* 0 if it is no function */
    uint64_t *values;     /* one for each of the plot's times */
} hpa_layer;

typedef struct {
    hpa_pool *pool;
    const hpa_profile *profile;
    hpa_snapshots series;
    hpa_numbers times;
    HPA_VEC(hpa_layer) layers; /* the lowest first */
    const char *outline_name;  /* of a line along the heap; NULL where the layers already show it */
    hpa_snapshots old;         /* the baseline's series */
    double old_stretch;        /* from its ticks to ours */
    const char *old_name;
    double start, end;      /* of the time axis, in ticks; the second is larger */
    const char *peak_label; /* NULL if the series is the heap */
    bool is_count;          /* and not bytes */
} hpa_plot;

typedef struct {
    double left, top, width, height;
} hpa_rectangle;

/* The indexes of a few hundred snapshots that keep the shape of a series, and its peak. */
hpa_ids hpa_thinned(hpa_pool *pool, hpa_snapshots series);

/* Heap, overhead and stacks. `series` must not be empty. */
hpa_plot hpa_plot_totals(hpa_pool *pool, const hpa_profile *profile, hpa_snapshots series);

/* The analyses must have a detailed snapshot. */
hpa_plot hpa_plot_sites(const hpa_analyses *analyses);

/* As steps, by site if `rates` has sites. */
hpa_plot hpa_plot_rates(const hpa_input *input, const hpa_rates *rates);

/* The RSS, with the heap as a line. `rss` must not be empty. */
hpa_plot hpa_plot_rss(const hpa_input *input, hpa_snapshots rss);

/* A chart that has layers. */
hpa_plot hpa_plot_layers(hpa_pool *pool, const hpa_chart *chart);

/* Does nothing without a baseline that has a timeline. */
void hpa_overlay_baseline(hpa_plot *plot, const hpa_input *baseline);

/* So that one moment has one place in both. */
void hpa_share_time_axis(hpa_plot *plot, const hpa_plot *other);

/* How far along the time axis a moment is, from 0 to 1. */
double hpa_place_in_time(const hpa_plot *plot, double ticks);

/* The axes' labels and the peak's lie outside `area`. */
void hpa_draw_plot(hpa_drawing *drawing, const hpa_plot *plot, hpa_rectangle area);

/* The layers and lines alone, over the whole drawing. */
void hpa_draw_sparkline(hpa_drawing *drawing, const hpa_plot *plot);
