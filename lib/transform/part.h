/*
 * Which records make a part of a profile: those that a selection keeps and, if there is a pattern,
 * that have a matching frame. A stack whose outer frames were not recorded may be either in or out.
 */
#pragma once

#include "transform/selection.h"
#include "transform/stack_coverage.h"

typedef enum {
    HPA_OUTSIDE,
    HPA_PERHAPS_MATCHED, /* out as it stands, but a missing frame may match */
    HPA_PERHAPS_IGNORED, /* in as it stands, but a missing frame may be one to ignore */
    HPA_INSIDE
} hpa_membership;

typedef struct {
    const hpa_selection *selection;
    const hpa_selection *unfocused; /* has a row for every record that is not HPA_OUTSIDE */
    uint8_t *memberships;           /* by record */
    uint8_t *gaps;                  /* by record: why its stack is incomplete, or HPA_NO_GAP */
    bool is_whole;                  /* nothing is left out, now or when the file was written */
    bool is_found;                  /* some record is in as it stands */
    bool is_ambiguous;              /* some record may be in or out */
} hpa_part;

/* `pattern` may be NULL. */
hpa_part hpa_part_of(hpa_pool *pool, const hpa_selection *selection, const char *pattern);

/* By record: 0 if its membership is at least `least`, and otherwise HPA_NONE. */
uint32_t *hpa_part_as_group(hpa_pool *pool, const hpa_part *part, hpa_membership least);
