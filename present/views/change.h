/* How a change is told, in `diff` and in `check`. */
#pragma once

#include "api/diff.h"
#include "views/parts.h"

/* A function is shown under its new name, if the new build has it. */
static inline int hpa_named_side(const hpa_diff_entry *entry)
{
    return entry->new_function ? HPA_NEWER : HPA_OLD;
}

static inline const hpa_function *hpa_named_function(const hpa_diff_entry *entry)
{
    return entry->new_function ? entry->new_function : entry->old_function;
}

/* For the cells of a cause, which are absent if there is none. */
static inline const hpa_site_cause *hpa_cause_or_none(const hpa_site_cause *cause)
{
    static const hpa_site_cause NONE = {0};
    return cause ? cause : &NONE;
}

/* "+516.1 KiB" and "+53.2%"; the second is NULL for a rise from nothing. */
const char *hpa_change_text(const hpa_measure *measure, double old, double newer);
const char *hpa_change_percent(hpa_pool *pool, double old, double newer);

/* The same in per cent. People read "0" for no change and "new" for a rise from nothing, which has
 * no value for programs. */
hpa_cell hpa_percent_change_cell(hpa_pool *pool, double old, double newer);

/* The change between two values: signed and exact for programs, and coloured for people. */
hpa_cell hpa_signed_cell(const hpa_measure *unit, uint64_t old, uint64_t newer);

/* Red for a rise and green for a fall, or faint unless the change `is_real`. */
hpa_cell hpa_toned_change_cell(const hpa_measure *unit, double old, double newer, bool is_real);

/* "Peak grew 53.2% (+516.1 KiB), 504.2 KiB of it in f (a.c:57), called from main." */
const char *hpa_change_sentence(const hpa_diff_result *diff, const char *subject);

/* What changed, for people: each function with its own row, and the rest folded by kind. */
hpa_table *hpa_changes_table(const hpa_diff_result *diff, hpa_row_limits limits, size_t usual_rows);
