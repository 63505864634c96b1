/* The analyses that the parts of a report share, each made once. */
#pragma once

#include "api/diff.h"
#include "measure/outer_symbols.h"
#include "measure/selection_peak.h"
#include "measure/series.h"
#include "report/drawing.h"
#include "views/parts.h"

/* The profile by site under one metric, or at one snapshot, and its change from the baseline. */
typedef struct {
    hpa_measure measure;
    hpa_ranking sites;
    const hpa_diff_result *diff; /* NULL without a baseline that compares */
    /* By function of the diff: whether it stands for several symbols of a side, as the frames
     * without a name in one module do. Its change then belongs to no single one of them. */
    const bool *is_shared;
} hpa_breakdown;

enum { HPA_MOST_BREAKDOWNS = 8 };

typedef struct {
    hpa_pool *pool;
    const hpa_input *input, *baseline;
    struct hpa_matchings *matchings;  /* shared by every comparison with the baseline */
    hpa_outer_symbols *outer_symbols; /* shared by the flame graphs */
    hpa_row_limits limits;
    hpa_breakdown breakdowns[HPA_MOST_BREAKDOWNS]; /* the one that the user chose is first */
    size_t breakdown_count;
    const hpa_selection_peak *own_peak; /* NULL unless stacks are filtered */
    hpa_snapshots series;
    hpa_spacetime spacetime;
    hpa_bands bands;
    size_t drawn_bands;      /* how many of `bands` the chart draws; a snapshot lists them all */
    uint8_t *paint_plus_one; /* by symbol */
    size_t paints_used;
    /* Sites that a finding or a chart names. However small, they get their entry and source. */
    hpa_ids singled_out;
} hpa_analyses;

/* Has only the chosen breakdown. `baseline` may be NULL. */
hpa_analyses *hpa_analyses_of(const hpa_input *input, const hpa_input *baseline,
                              hpa_measure_choice choice, hpa_row_limits limits);

/* Adds a breakdown for each of the usual metrics under which some stack holds anything. */
void hpa_add_usual_breakdowns(hpa_analyses *analyses);

/* Such a figure changes with the load on the machine, and one pair of runs cannot tell by how much.
 */
bool hpa_is_wall_clock(const hpa_measure *measure);

/* Fills a breakdown in place, because its diff points to its measure. A figure that depends on the
 * wall clock is compared only if the user chose it. */
void hpa_fill_breakdown(const hpa_analyses *analyses, hpa_breakdown *breakdown,
                        hpa_measure measure);

/* NULL if there is none for that metric. */
const hpa_breakdown *hpa_find_breakdown(const hpa_analyses *analyses, hpa_metric metric);

/* The same by name; for NULL, the chosen one. */
const hpa_breakdown *hpa_breakdown_named(const hpa_analyses *analyses, const char *metric);

/* Gives a site the next colour, unless it has one. */
void hpa_give_paint(hpa_analyses *analyses, hpa_symbol_id site);

/* Only the largest sites have a colour of their own. */
bool hpa_paint_of(const hpa_analyses *analyses, hpa_symbol_id symbol, hpa_paint *paint);
