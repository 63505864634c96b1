/*
 * The live blocks of one process, so that a free finds its allocation. A zeroed table is empty.
 * Looking up a block is mostly a wait for memory, so the blocks are small and lie in the hash table
 * itself, where a caller that knows the next keys can prefetch them.
 */
#pragma once

#include "base/hash.h"

typedef struct {
    uint64_t key;    /* its address, or its number where the format numbers blocks */
    uint64_t serial; /* counts the allocations of the whole trace from 1; 0 in a vacant slot */
    uint32_t kind;   /* its stack and size, as the replay numbers them */
    uint32_t count;  /* how many blocks it stands for */
} hpa_live_block;

/* What only a listener or a format with numbered blocks needs. */
typedef struct {
    uint64_t time; /* of its allocation, in ticks */
    uint64_t address;
    bool has_address;
} hpa_block_detail;

typedef struct {
    hpa_live_block *slots;
    hpa_block_detail *details; /* one for each slot, if `keeps_details` */
    size_t count, capacity;    /* the capacity is a power of two */
    unsigned shift;            /* turns a hash into the index of a slot */
    bool keeps_details;        /* to be set before the first block */
} hpa_live_blocks;

static inline size_t hpa_home_of_block(const hpa_live_blocks *blocks, uint64_t key)
{
    key *= UINT64_C(0x9E3779B97F4A7C15);
    return (key ^ key >> 32) * UINT64_C(0x9E3779B97F4A7C15) >> blocks->shift;
}

/* Unless it is inlined early, GCC finds that it has no effect, and drops the calls. */
__attribute__((always_inline)) static inline void hpa_prefetch_block(const hpa_live_blocks *blocks,
                                                                     uint64_t key)
{
    if (!blocks->slots)
        return;
    /* A search or a removal usually goes on to the next slots. */
    size_t home = hpa_home_of_block(blocks, key);
    __builtin_prefetch(&blocks->slots[home], 1);
    __builtin_prefetch(&blocks->slots[(home + 2) & (blocks->capacity - 1)].kind, 1);
}

/* The slot that has the key, or the vacant one where it belongs. The table must have slots. */
static inline hpa_live_block *hpa_search_blocks(const hpa_live_blocks *blocks, uint64_t key)
{
    size_t at = hpa_home_of_block(blocks, key);
    while (blocks->slots[at].serial && blocks->slots[at].key != key)
        at = (at + 1) & (blocks->capacity - 1);
    return &blocks->slots[at];
}

/* NULL if no live block has the key. */
static inline hpa_live_block *hpa_find_block(const hpa_live_blocks *blocks, uint64_t key)
{
    hpa_live_block *block = blocks->slots ? hpa_search_blocks(blocks, key) : NULL;
    return block && block->serial ? block : NULL;
}

void hpa_grow_blocks(hpa_pool *pool, hpa_live_blocks *blocks);

/* The slot for a key, which the caller fills. If its serial is not 0, it holds a live block. */
static inline hpa_live_block *hpa_block_slot(hpa_pool *pool, hpa_live_blocks *blocks, uint64_t key)
{
    if (blocks->count * 2 >= blocks->capacity)
        hpa_grow_blocks(pool, blocks);
    hpa_live_block *block = hpa_search_blocks(blocks, key);
    blocks->count += !block->serial;
    return block;
}

/* Without details, the key is the address. */
static inline hpa_block_detail hpa_detail_of(const hpa_live_blocks *blocks,
                                             const hpa_live_block *block)
{
    return blocks->details ? blocks->details[block - blocks->slots]
                           : (hpa_block_detail){.address = block->key, .has_address = true};
}

void hpa_put_block(hpa_pool *pool, hpa_live_blocks *blocks, hpa_live_block block,
                   hpa_block_detail detail);

/* Other blocks may move. */
void hpa_remove_block(hpa_live_blocks *blocks, hpa_live_block *block);
