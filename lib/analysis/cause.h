/*
 * The line, the callers, the type and the containers behind a site's figure, or behind its change.
 * Each is the one with the largest sum over the site's stacks, and is said to dominate if it has
 * more than half of the whole.
 */
#pragma once

#include "measure/callers.h"

/* One row's part in the figure. For a change, the rows of one profile count negatively. */
typedef struct {
    double weight;
    uint64_t line;  /* equal for rows that allocate on the same line */
    uint32_t level; /* of the caller that hpa_cause_of has reached in this stack */
    uint32_t row;
    uint32_t side; /* which of the evidence's selections has the row */
} hpa_contribution;
typedef HPA_VEC(hpa_contribution) hpa_contributions;

typedef struct {
    const hpa_selection *selections[2]; /* the second, if there is one, is the newer */
    const uint32_t *function_ids[2];    /* by symbol, equal for one function; NULL for one side */
    hpa_contributions rows;
} hpa_cause_rows;

/* Reorders and shortens the evidence's rows. The cause is empty if there are none. */
const hpa_site_cause *hpa_cause_of(hpa_pool *pool, hpa_cause_rows *evidence);

/* An indirect leak is fixed where the block that holds it is lost. So if the rows have direct
 * leaks, these take over the weight of the indirect ones, which are dropped. hpa_cause_of does this
 * too. */
void hpa_charge_direct_leaks(hpa_cause_rows *evidence);

/* The heaviest source line at `level`. Every row must be that deep, and of one selection. */
const hpa_frame *hpa_leading_frame(hpa_pool *pool, const hpa_cause_rows *evidence, uint32_t level);

/* Where a row allocates. Start-up has no frame of its own: its place is the library's. */
const hpa_frame *hpa_site_frame(const hpa_selection *selection, const hpa_row *row);

/* The contribution of one row, for a cause that is found in a single selection. */
hpa_contribution hpa_contribution_of(const hpa_selection *selection, size_t row, uint64_t value);
