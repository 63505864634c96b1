#include "model/live_blocks.h"

bool hpa_put_block(hpa_pool *pool, hpa_live_blocks *blocks, hpa_live_block block)
{
    uint32_t fresh = (uint32_t)blocks->list.count;
    uint32_t index = hpa_map_put(pool, &blocks->index_by_key, block.key, fresh);
    if (index == fresh)
        HPA_PUSH(pool, blocks->list, block);
    else
        blocks->list.items[index] = block;
    return index == fresh;
}

const hpa_live_block *hpa_find_block(const hpa_live_blocks *blocks, uint64_t key)
{
    uint32_t index = hpa_map_get(&blocks->index_by_key, key);
    return index == HPA_NONE ? NULL : &blocks->list.items[index];
}

bool hpa_take_block(hpa_pool *pool, hpa_live_blocks *blocks, uint64_t key, hpa_live_block *taken)
{
    uint32_t index = hpa_map_remove(&blocks->index_by_key, key);
    if (index == HPA_NONE)
        return false;
    *taken = blocks->list.items[index];
    /* The last block of the list moves into the gap. */
    hpa_live_block last = blocks->list.items[--blocks->list.count];
    if (index < blocks->list.count) {
        blocks->list.items[index] = last;
        hpa_map_remove(&blocks->index_by_key, last.key);
        hpa_map_put(pool, &blocks->index_by_key, last.key, index);
    }
    return true;
}
