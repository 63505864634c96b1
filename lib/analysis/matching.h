/*
 * Finds the same function in two profiles, which may come from different builds and profilers:
 * by name, whatever its address, line, build directory or hash, and then as renamed or moved.
 */
#pragma once

#include "analysis/match.h"

hpa_matching hpa_match_functions(hpa_pool *pool, const hpa_selection *old,
                                 const hpa_selection *newer);

/* The pairs of selections that one comparison has matched so far. Start with only a pool. The
 * selections must outlive its use. */
typedef struct hpa_matchings {
    hpa_pool *pool;
    HPA_VEC(hpa_matching) pairs;
    hpa_interner keys; /* of the pairs: the addresses of their two selections */
} hpa_matchings;

/* Matches a pair only the first time that it is asked for. The result is shared: do not change it.
 */
hpa_matching hpa_matching_of(hpa_matchings *known, const hpa_selection *old,
                             const hpa_selection *newer);

/* For each symbol of `selection`, the same function's symbol in `reference`, or HPA_NONE. */
hpa_symbol_id *hpa_symbols_in(hpa_pool *pool, hpa_matchings *known, const hpa_selection *reference,
                              const hpa_selection *selection);
