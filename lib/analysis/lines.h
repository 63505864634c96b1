/* What each source line allocates itself, and what all calls from it do. */
#pragma once

#include "analysis/blame.h"

typedef struct {
    hpa_symbol_id symbol;
    const char *file; /* NULL, with the line 0, for the function's frames that have none */
    uint32_t line;
    hpa_amount self, total;
    double variance; /* of the total, if it is sampled */
    /* What its largest stack calls: a function, or else an allocator as recorded, or else NULL. */
    const char *callee;
} hpa_line_figures;

/* One function's, by file and then by line. Lines that hold nothing in this measure are there too.
 */
typedef struct {
    hpa_line_figures *items;
    size_t count;
    hpa_amount self, total;
} hpa_function_lines;

/* By symbol. A stack counts once for a line and once for a function, however it recurses. */
hpa_function_lines *hpa_lines_of(const hpa_measure *measure);

/* For each line of `newer`, the index of the same statement in `old`, or HPA_NONE. An edit moves
 * lines, so they are paired by their order and by what they call. */
uint32_t *hpa_pair_lines(hpa_pool *pool, const hpa_function_lines *old,
                         const hpa_function_lines *newer);
