#include "model/live_blocks.h"

static void place(hpa_live_blocks *blocks, hpa_live_block *slot, hpa_live_block block,
                  hpa_block_detail detail)
{
    *slot = block;
    if (blocks->details)
        blocks->details[slot - blocks->slots] = detail;
}

void hpa_grow_blocks(hpa_pool *pool, hpa_live_blocks *blocks)
{
    enum { FEWEST_SLOTS = 64 };
    hpa_live_blocks larger = *blocks;
    larger.capacity = HPA_MAX(2 * blocks->capacity, (size_t)FEWEST_SLOTS);
    larger.shift = 64 - (unsigned)__builtin_ctzll(larger.capacity);
    larger.slots = hpa_resize(pool, NULL, larger.capacity, sizeof *larger.slots);
    memset(larger.slots, 0, larger.capacity * sizeof *larger.slots);
    if (larger.keeps_details)
        larger.details = hpa_resize(pool, NULL, larger.capacity, sizeof *larger.details);
    for (const hpa_live_block *block = blocks->slots;
         block && block < blocks->slots + blocks->capacity; block++)
        if (block->serial)
            place(&larger, hpa_search_blocks(&larger, block->key), *block,
                  hpa_detail_of(blocks, block));
    hpa_release(blocks->slots);
    hpa_release(blocks->details);
    *blocks = larger;
}

void hpa_put_block(hpa_pool *pool, hpa_live_blocks *blocks, hpa_live_block block,
                   hpa_block_detail detail)
{
    place(blocks, hpa_block_slot(pool, blocks, block.key), block, detail);
}

void hpa_remove_block(hpa_live_blocks *blocks, hpa_live_block *block)
{
    /* Later blocks of the run move into the gap, unless that would put them before their home. */
    size_t mask = blocks->capacity - 1, gap = (size_t)(block - blocks->slots);
    for (size_t at = (gap + 1) & mask; blocks->slots[at].serial; at = (at + 1) & mask) {
        if (((at - hpa_home_of_block(blocks, blocks->slots[at].key)) & mask) < ((at - gap) & mask))
            continue;
        blocks->slots[gap] = blocks->slots[at];
        if (blocks->details)
            blocks->details[gap] = blocks->details[at];
        gap = at;
    }
    blocks->slots[gap].serial = 0;
    blocks->count--;
}
