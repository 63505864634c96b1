/* How a change is told, in `diff` and in `check`. */
#pragma once

#include "analysis/changes.h"
#include "views/parts.h"

/* The side that names a function: the new one, if it has it. */
static inline int hpa_naming_side(const hpa_changed_function *function)
{
    return function->symbols[HPA_NEWER] == HPA_NONE ? HPA_OLD : HPA_NEWER;
}

/* "+516.1 KiB" and "+53.2%"; the second is NULL for a rise from nothing. */
const char *hpa_change_text(const hpa_measure *measure, double old, double newer);
const char *hpa_change_percent(hpa_pool *pool, double old, double newer);

/* The change of two values of a diff: signed and exact for programs, and toned for people. */
hpa_cell hpa_change_cell(const hpa_diff *diff, const uint64_t values[HPA_SIDES]);
hpa_cell hpa_side_cell(const hpa_diff *diff, uint64_t value);

/* What a small change is within: "the sampling noise", "the profiler's precision". */
const char *hpa_noise_name(const hpa_diff *diff);

/* A renamed function's old name, or a moved one's old file. NULL unless it has that relation. */
const char *hpa_former_name(const hpa_diff *diff, const hpa_changed_function *function,
                            hpa_relation relation);

typedef struct {
    const char *sentence; /* "Peak grew 53.2% (+516.1 KiB), 504.2 KiB of it in f (a.c:57), ..." */
    const char *site;     /* the one that it names, in full; NULL if none */
    hpa_cause cause;
} hpa_change_headline;

hpa_change_headline hpa_headline_of_change(const hpa_diff *diff, const char *subject);

/* What changed, for people: each function with its own row, and the rest folded by kind. */
hpa_table *hpa_changes_table(const hpa_diff *diff, hpa_row_limits limits, size_t usual_rows);
