/* How a change is told, in `diff` and in `check`. */
#pragma once

#include "analysis/diff.h"
#include "views/parts.h"

/* A function of a diff, with its place and callers on each side where it allocates there. */
typedef struct {
    const hpa_changed_function *function;
    hpa_site sites[HPA_SIDES];
} hpa_culprit;
typedef HPA_VEC(hpa_culprit) hpa_culprits;

hpa_culprits hpa_describe_changes(const hpa_diff *diff, const hpa_ids *functions);

/* The side that names a function: the new one, if it has it. */
static inline int hpa_naming_side(const hpa_changed_function *function)
{
    return function->symbols[HPA_NEWER] == HPA_NONE ? HPA_OLD : HPA_NEWER;
}

/* Its site on the side where it has one, the new side first. */
const hpa_site *hpa_culprit_site(const hpa_culprit *culprit, int *side);

/* "search::Cache::insert (indexer.cpp:57), called from load_index" */
const char *hpa_site_phrase(const hpa_selection *selection, const hpa_site *site);

/* "+516.1 KiB" and "+53.2%"; the second is NULL for a rise from nothing. */
const char *hpa_change_text(const hpa_measure *measure, double old, double newer);
const char *hpa_change_percent(hpa_pool *pool, double old, double newer);

/* The change of two values of a diff: signed and exact for programs, and toned for people. */
hpa_cell hpa_change_cell(const hpa_diff *diff, const uint64_t values[HPA_SIDES]);
hpa_cell hpa_side_cell(const hpa_diff *diff, uint64_t value);

/* "Peak grew 53.2% (+516.1 KiB). 98% of that is f (a.c:57), called from g." */
const char *hpa_change_sentence(const hpa_diff *diff, const char *subject);

/* What changed, for people: each function with its own row, and the rest folded by kind. */
hpa_table *hpa_changes_table(const hpa_diff *diff, hpa_row_limits limits, size_t usual_rows);
