#include "model/live_blocks.h"

hpa_live_block *hpa_block_slot(hpa_pool *pool, hpa_live_blocks *blocks, uint64_t key)
{
    if (!blocks->vacant.count) {
        HPA_PUSH(pool, blocks->vacant, (uint32_t)blocks->slots.count);
        HPA_PUSH(pool, blocks->slots, (hpa_live_block){0});
    }
    uint32_t fresh = HPA_LAST(blocks->vacant);
    uint32_t index = hpa_map_put(pool, &blocks->index_by_key, key, fresh);
    blocks->vacant.count -= index == fresh;
    return &blocks->slots.items[index];
}

const hpa_live_block *hpa_find_block(const hpa_live_blocks *blocks, uint64_t key)
{
    uint32_t index = hpa_map_get(&blocks->index_by_key, key);
    return index == HPA_NONE ? NULL : &blocks->slots.items[index];
}

bool hpa_take_block(hpa_pool *pool, hpa_live_blocks *blocks, uint64_t key, hpa_live_block *taken)
{
    uint32_t index = hpa_map_remove(&blocks->index_by_key, key);
    if (index == HPA_NONE)
        return false;
    *taken = blocks->slots.items[index];
    blocks->slots.items[index].serial = 0;
    HPA_PUSH(pool, blocks->vacant, index);
    return true;
}
