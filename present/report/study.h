/* The analyses that the parts of a report share, each made once. */
#pragma once

#include "analysis/blame.h"
#include "analysis/diff.h"
#include "analysis/series.h"
#include "report/drawing.h"
#include "views/parts.h"

/* The profile under one metric, or at one snapshot. */
typedef struct {
    hpa_measure measure;
    hpa_sites sites;
    const hpa_diff *diff; /* NULL without a baseline that compares */
    /* By function of the diff: whether it stands for several symbols of a side, as the frames
     * without a name in one module do. Its change then belongs to no single one of them. */
    const bool *is_shared;
} hpa_lens;

enum { HPA_MOST_LENSES = 8 };

typedef struct {
    hpa_pool *pool;
    const hpa_input *input, *baseline;
    hpa_row_limits limits;
    hpa_lens lenses[HPA_MOST_LENSES]; /* the one that the user chose is first */
    size_t lens_count;
    hpa_snapshots series;
    hpa_bands bands;
    size_t drawn_bands;      /* the first so many; the others are only listed */
    uint8_t *paint_plus_one; /* by symbol */
} hpa_study;

/* With the chosen lens alone. `baseline` may be NULL. */
hpa_study *hpa_study_of(const hpa_input *input, const hpa_input *baseline,
                        hpa_measure_choice choice, hpa_row_limits limits);

/* Adds those of the usual metrics that the profile has anything in. */
void hpa_add_usual_lenses(hpa_study *study);

/* Fills a lens in place, because its diff points to its measure. */
void hpa_focus_lens(const hpa_study *study, hpa_lens *lens, hpa_measure measure);

/* NULL if the study has none for that metric. */
const hpa_lens *hpa_find_lens(const hpa_study *study, hpa_metric metric);

/* Only the largest sites have a colour of their own. */
bool hpa_paint_of(const hpa_study *study, hpa_symbol_id symbol, hpa_paint *paint);
