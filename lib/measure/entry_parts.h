/* The parts that the entries of all public results share: the measure and the functions. */
#pragma once

#include "measure/measure.h"

typedef HPA_VEC(hpa_finding) hpa_findings;

/* The measure that the options choose, in `pool`. */
const hpa_measure *hpa_kept_measure(hpa_pool *pool, const hpa_selection *selection,
                                    const hpa_measure_choice *choice);

const hpa_measured *hpa_measured_by(const hpa_measure *measure);

/* A selection's symbols as the interface shows them, each made when it is first asked for. */
typedef struct {
    hpa_pool *pool;
    const hpa_selection *selection;
    const hpa_function **by_symbol;
} hpa_functions;

hpa_functions hpa_functions_of(hpa_pool *pool, const hpa_selection *selection);
const hpa_function *hpa_function_of(const hpa_functions *functions, hpa_symbol_id id);

static inline void hpa_add_amount(hpa_amount *sum, hpa_amount more)
{
    sum->value += more.value;
    sum->blocks += more.blocks;
}

/* Sorts symbols by the name that is shown. */
void hpa_sort_by_name(const hpa_selection *selection, hpa_symbol_id *ids, size_t count);
