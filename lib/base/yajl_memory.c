#include "base/yajl_memory.h"

static void *resize(void *pool, void *block, size_t size)
{
    return hpa_resize(pool, block, size, 1);
}

static void *allocate(void *pool, size_t size)
{
    return resize(pool, NULL, size);
}

static void release(void *pool, void *block)
{
    (void)pool;
    hpa_release(block);
}

yajl_alloc_funcs hpa_yajl_memory(hpa_pool *pool)
{
    return (yajl_alloc_funcs){allocate, resize, release, pool};
}
