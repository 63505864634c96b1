/* The block that says which parts of a program own its memory, or a change. */
#pragma once

#include "api/diff.h"
#include "render/document.h"

typedef struct {
    const hpa_table *table;         /* it has no row where the sites say it all */
    const hpa_owner_entry *entries; /* one for each row */
} hpa_owners_block;

hpa_owners_block hpa_owners_block_of(hpa_pool *pool, const hpa_measure *measure);
hpa_owners_block hpa_change_owners_block_of(hpa_pool *pool, const hpa_diff_result *diff);

/* Adds the key "owners" to the open object. */
void hpa_json_owners(hpa_json *json, hpa_owners_block owners);
