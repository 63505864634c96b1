/* Live blocks by address, and the room that each takes in its allocator. */
#pragma once

#include "model/survey.h"

typedef struct {
    uint64_t address, size;
    hpa_stack_id record;
} hpa_placed_block;
typedef HPA_VEC(hpa_placed_block) hpa_placed_blocks;

/* No block lies beyond this, so sums of addresses and sizes cannot overflow. */
#define HPA_ADDRESS_LIMIT (UINT64_C(1) << 62)

/* Leaves out a block that no address space could hold. */
static inline void hpa_place_block(hpa_pool *pool, hpa_placed_blocks *blocks,
                                   hpa_placed_block block)
{
    if (block.address < HPA_ADDRESS_LIMIT && block.size < HPA_ADDRESS_LIMIT - block.address)
        HPA_PUSH(pool, *blocks, block);
}

/* Sorts by address. A block that overlaps the next, as in a damaged trace, is cut short. */
void hpa_sort_placed_blocks(hpa_pool *pool, hpa_placed_blocks *blocks);

typedef struct {
    uint64_t start, end; /* the block with its header and its rounding */
    uint64_t reach;      /* the allocator cannot give back what lies before this */
} hpa_block_extent;

/* The extent lies between `floor`, where the one before ends, and the block at `next`. */
hpa_block_extent hpa_extent_of(hpa_allocator allocator, uint64_t page_bytes,
                               const hpa_placed_block *block, uint64_t floor, uint64_t next);
