/* Which single stacks hardly ever fall. A leak often shares its site, such as a string's
 * constructor, with data that comes and goes; then only the leak's own stack shows it. */
#pragma once

#include "transform/selection.h"

/* One record over the snapshots, of which there are fewer than 256. It starts zeroed. */
typedef struct {
    uint64_t bytes;
    uint8_t next; /* the snapshot after the last one that had it */
    uint8_t rises, falls;
} hpa_climb;

static inline void hpa_follow_climb(hpa_climb *self, size_t snapshot, uint64_t bytes)
{
    /* A snapshot leaves out the records that hold nothing. */
    if (bytes < self->bytes || (self->next < snapshot && self->bytes))
        self->falls++;
    else if (snapshot && bytes > self->bytes)
        self->rises++;
    self->bytes = bytes;
    self->next = (uint8_t)(snapshot + 1);
}

/* By record, whether it climbs over `snapshots` and lasts. NULL if none does. */
bool *hpa_climbing_records(hpa_pool *pool, const hpa_climb *climbs, size_t records,
                           size_t snapshots);

/* By site, the innermost caller that tells its largest climbing stack from its other stacks that
 * hold anything; the root if there is none. */
hpa_symbol_id *hpa_climbing_callers(hpa_pool *pool, const hpa_selection *selection,
                                    const hpa_climb *climbs, const bool *is_climbing);
