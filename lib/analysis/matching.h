/*
 * Finds the same function in two profiles, which may come from different builds and profilers:
 * by name, whatever its address, line, build directory or hash, and then as renamed or moved.
 */
#pragma once

#include "analysis/match.h"

hpa_matching hpa_match_functions(hpa_pool *pool, const hpa_selection *old,
                                 const hpa_selection *newer);

/* For each symbol of `selection`, the same function's in `reference`, or HPA_NONE. */
hpa_symbol_id *hpa_symbols_in(hpa_pool *pool, const hpa_selection *reference,
                              const hpa_selection *selection);
