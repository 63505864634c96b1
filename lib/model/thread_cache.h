/*
 * Follows the cache of freed blocks that glibc keeps for a thread: the first seven of each small
 * size, until they are allocated again. malloc_trim does not empty it, so they keep their pages.
 */
#pragma once

#include "model/placed_blocks.h"

enum { HPA_CACHED_SIZES = 64, HPA_CACHED_PER_SIZE = 7 };

/* A zeroed one is empty. */
typedef struct {
    uint32_t counts[HPA_CACHED_SIZES];
    /* A full bin writes to a spare place, which saves a branch that is hard to predict. */
    hpa_placed_block blocks[HPA_CACHED_SIZES][HPA_CACHED_PER_SIZE + 1];
} hpa_thread_cache;

/* HPA_CACHED_SIZES or more for a block that is too large for the cache. */
static inline uint64_t hpa_bin_of_size(uint64_t size)
{
    enum { SMALLEST_CAPACITY = 24, STEP = 16 };
    return size <= SMALLEST_CAPACITY ? 0 : (size - SMALLEST_CAPACITY - 1) / STEP + 1;
}

static inline void hpa_cache_freed(hpa_thread_cache *cache, hpa_placed_block block)
{
    uint64_t bin = hpa_bin_of_size(block.size);
    if (bin >= HPA_CACHED_SIZES)
        return;
    cache->blocks[bin][cache->counts[bin]] = block;
    cache->counts[bin] += cache->counts[bin] < HPA_CACHED_PER_SIZE;
}

/* An allocation takes the latest block of its size. */
static inline void hpa_cache_allocated(hpa_thread_cache *cache, uint64_t size)
{
    uint64_t bin = hpa_bin_of_size(size);
    if (bin < HPA_CACHED_SIZES)
        cache->counts[bin] -= cache->counts[bin] > 0;
}

static inline hpa_placed_blocks hpa_cached_blocks(hpa_pool *pool, const hpa_thread_cache *cache)
{
    hpa_placed_blocks blocks = {0};
    for (size_t bin = 0; bin < HPA_CACHED_SIZES; bin++)
        for (size_t i = 0; i < cache->counts[bin]; i++)
            hpa_place_block(pool, &blocks, cache->blocks[bin][i]);
    hpa_sort_placed_blocks(pool, &blocks);
    return blocks;
}
