/*
 * What the script needs to show any span of the run. A span starts and ends at two of the stops,
 * and its figure for a site or a flame box is the sum of a track's steps between them.
 */
#pragma once

#include "report/flame.h"

/* The figures of a span, as `between` names them. */
typedef enum {
    HPA_SPAN_ALLOCATED, /* total-bytes: the steps after the first stop, up to the second */
    HPA_SPAN_RISE,      /* surviving-bytes: the same, but a track whose sum is negative counts 0 */
    HPA_SPAN_LIVE,      /* end-bytes: all steps up to the second stop */
    HPA_SPAN_FIGURES
} hpa_span_figure;

typedef struct {
    HPA_VEC(const hpa_snapshot *) stops; /* fewer than two if the profile has no spans */
    hpa_ids sites;                       /* index sites.count stands for all others */
    hpa_flame flame;                     /* its boxes are those that any span can show */

    /* "SITE BOX STOP STEP STOP STEP...;" for each track, where SITE or BOX is -1 in a track that
     * counts only for the other. NULL for a figure that the page cannot give. */
    const char *tracks[HPA_SPAN_FIGURES];
    bool leaves_out_exit; /* the net rise does not count the frees at the exit */
} hpa_span_tracks;

hpa_span_tracks hpa_span_tracks_of(hpa_pool *pool, const hpa_analyses *analyses, size_t most_boxes);
