/* The figures of a run with several processes, by the program that each one ran. */
#pragma once

#include "measure/measure.h"

typedef struct {
    const char *name;
    uint64_t value;
    size_t processes;   /* those with a selected stack */
    hpa_symbol_id site; /* the largest in `value`, or HPA_NONE */
} hpa_program_figure;
typedef HPA_VEC(hpa_program_figure) hpa_program_figures;

/* What each program has of a measure, the largest first. Empty if no stack names its program. */
hpa_program_figures hpa_measure_by_program(hpa_pool *pool, const hpa_measure *measure);

/* The same for the peak of each program's largest process, whenever that came. Empty unless the
 * profile has the peaks of its processes. */
hpa_program_figures hpa_peaks_by_program(hpa_pool *pool, const hpa_selection *selection);

/* NULL if it is not among them. */
const hpa_program_figure *hpa_find_program(const hpa_program_figures *programs, const char *name);
