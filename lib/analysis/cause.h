/*
 * The line, the callers, the type and the containers behind a site's figure, or behind its change.
 * Each is the one with the largest sum over the site's stacks, and is said to dominate if it has
 * more than half of the whole.
 */
#pragma once

#include "transform/selection.h"

/* One row's part in the figure. For a change, the rows of one profile count negatively. */
typedef struct {
    double weight;
    uint64_t line; /* equal for rows that allocate on the same line */
    uint32_t row;
    uint32_t side; /* which of the evidence's selections has the row */
} hpa_contribution;
typedef HPA_VEC(hpa_contribution) hpa_contributions;

typedef struct {
    const hpa_selection *selections[2]; /* the second, if there is one, is the newer */
    const uint32_t *function_ids[2];    /* by symbol, equal for one function; NULL for one side */
    hpa_contributions rows;
} hpa_cause_rows;

/* The largest stack that passes through the callers that `called_from` names. */
typedef struct {
    const hpa_selection *selection;
    const hpa_row *row; /* NULL if no caller is named */
    uint32_t level;     /* of the outermost that is named */
    size_t others;      /* that call the one before it too, if it does not dominate */
} hpa_example_stack;

/* Each pointer may be NULL. A count is 0 where one dominates, and otherwise says among how many
 * the figure is spread; the largest of them is named all the same. */
typedef struct {
    const hpa_frame *frame;
    const hpa_frame *old_frame; /* the same line in the older of two profiles */
    size_t lines;
    const char *caller;
    size_t callers;
    const char *called_from; /* "load_index < main", or "handle < route_a and 9 others" */
    hpa_example_stack example;
    const char *type;
    size_t types;
    const char *through; /* the containers that it allocates through, largest first */
} hpa_cause;

/* Reorders and shortens the evidence's rows. */
hpa_cause hpa_cause_of(hpa_pool *pool, hpa_cause_rows *evidence);

/* The line that has most of rows of one selection at a level of their stacks, which all have. */
const hpa_frame *hpa_leading_frame(hpa_pool *pool, const hpa_cause_rows *evidence, uint32_t level);

/* Where a row allocates. Start-up has no frame of its own: its place is the library's. */
const hpa_frame *hpa_site_frame(const hpa_selection *selection, const hpa_row *row);

/* A row of the only selection of some evidence. */
hpa_contribution hpa_contribution_of(const hpa_selection *selection, size_t row, uint64_t value);

/* "indexer.cpp:57", or "indexer.cpp:57 and 3 other lines". NULL if there is no place. */
const char *hpa_cause_place(hpa_pool *pool, const hpa_cause *cause);

/* "search::Cache::insert (indexer.cpp:57), called from load_index" */
const char *hpa_cause_phrase(hpa_pool *pool, const char *site, const hpa_cause *cause);

/* Whether a frame after the site is worth naming in a short chain: not if it is library code. */
bool hpa_is_telling_caller(const hpa_selection *selection, const hpa_row *row, uint32_t level);

/* "load_index < main": up to `most` callers of one row, after its first `skipped` frames. NULL if
 * it has none. */
const char *hpa_callers_text(hpa_pool *pool, const hpa_selection *selection, const hpa_row *row,
                             uint32_t skipped, size_t most);
