/* How a value varies over several runs. */
#pragma once

#include "measure/sides.h"
#include "views/parts.h"

/* Recordings of one build. */
typedef HPA_VEC(hpa_input) hpa_runs;

hpa_selections hpa_selections_of(hpa_pool *pool, const hpa_runs *runs);

/* After a median's column: "±1.2%" for people, half of the range; for programs SIDE-runs,
 * SIDE-least and SIDE-most. All are absent for one run. `unit` gives the dimension. */
void hpa_add_spread_cells(hpa_table *table, const hpa_measure *unit, const char *side,
                          hpa_run_values spread);

/* A value in a measure's unit: rounded for people, and an integer for programs if it counts
 * whole things. */
hpa_cell hpa_quantity_cell(hpa_pool *pool, const hpa_measure *unit, double value);

/* "Medians of 5 old and 3 new runs, ± half of their range" */
const char *hpa_runs_text(hpa_pool *pool, size_t old, size_t newer);
