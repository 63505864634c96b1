/* Tells which lines of a function are the same statement in two builds. */
#pragma once

#include "measure/measure.h"

/* The lines of one function, by file and then by line. Lines that hold nothing in this measure are
 * there too.
 */
typedef struct {
    hpa_line_entry *items;
    size_t count;
    hpa_amount self, total;
} hpa_function_lines;

/* For each line of `newer`, the index of the same statement in `old`, or HPA_NONE. An edit moves
 * lines, so they are paired by their order and by what they call. */
uint32_t *hpa_pair_lines(hpa_pool *pool, const hpa_function_lines *old,
                         const hpa_function_lines *newer);
