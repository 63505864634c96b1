/* The live blocks of one process, so that a free finds its allocation. A zeroed table is empty. */
#pragma once

#include "base/hash.h"

typedef struct {
    uint64_t key; /* its address, or its number where the format numbers blocks */
    uint64_t address;
    uint64_t serial; /* counts the allocations of the whole trace from 1 */
    uint64_t time;   /* of its allocation, in ticks */
    uint32_t kind;   /* its stack and size, as the replay numbers them */
    uint32_t count;  /* how many blocks it stands for: 1, except for a sample */
    bool has_address;
} hpa_live_block;

typedef struct {
    HPA_VEC(hpa_live_block) slots; /* in no particular order; a vacant one has the serial 0 */
    hpa_ids vacant;
    hpa_map index_by_key;
} hpa_live_blocks;

/* The slot for a key, which the caller fills. If its serial is not 0, it holds a live block. */
hpa_live_block *hpa_block_slot(hpa_pool *pool, hpa_live_blocks *blocks, uint64_t key);

/* NULL if no live block has the key. */
const hpa_live_block *hpa_find_block(const hpa_live_blocks *blocks, uint64_t key);

/* Removes a block and copies it to `taken`. Returns false if no live block has the key. */
bool hpa_take_block(hpa_pool *pool, hpa_live_blocks *blocks, uint64_t key, hpa_live_block *taken);
