/* The functions of two selections, paired. analysis/matching.h finds the pairs. */
#pragma once

#include "measure/sides.h"

typedef enum { HPA_IN_PLACE, HPA_RENAMED, HPA_MOVED /* to another file */ } hpa_relation;

typedef struct {
    hpa_symbol_id symbols[HPA_SIDES]; /* HPA_NONE on a side that lacks it; perhaps on both */
    hpa_relation relation;
} hpa_match;

/* Several symbols of one side can be one function; a match names the first. The symbols that are
 * not code keep their numbers as functions. */
typedef struct {
    HPA_VEC(hpa_match) functions;
    uint32_t *function_of_symbol[HPA_SIDES];
} hpa_matching;

static inline bool hpa_is_on_one_side(const hpa_match *match)
{
    return (match->symbols[HPA_OLD] == HPA_NONE) != (match->symbols[HPA_NEWER] == HPA_NONE);
}
