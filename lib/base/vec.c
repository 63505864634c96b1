#include "base/vec.h"

#include <stdlib.h>

void *hpa_vec_grow(hpa_pool *pool, void *items, size_t *capacity, size_t wanted, size_t item_size)
{
    size_t grown = HPA_MAX(wanted, *capacity * 2 + 4);
    items = hpa_resize(pool, items, grown, item_size);
    *capacity = grown;
    return items;
}

void hpa_sort(void *items, size_t count, size_t item_size,
              int (*compare)(const void *, const void *))
{
    if (count > 1)
        qsort(items, count, item_size, compare);
}

int hpa_by_rank(const void *left, const void *right)
{
    const hpa_ranked *a = left, *b = right;
    return a->value != b->value ? HPA_ORDER(b->value, a->value) : HPA_ORDER(a->id, b->id);
}

hpa_ranking hpa_rank(hpa_pool *pool, const uint64_t *values, size_t count)
{
    hpa_ranking ranking = {0};
    for (uint32_t id = 0; id < count; id++)
        if (values[id])
            HPA_PUSH(pool, ranking, (hpa_ranked){values[id], id});
    HPA_SORT(ranking, hpa_by_rank);
    return ranking;
}
