/* Growing arrays whose memory belongs to a pool. A zeroed one is empty. */
#pragma once

#include "base/pool.h"

#define HPA_VEC(type)                                                                              \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

__attribute__((returns_nonnull)) void *hpa_vec_grow(hpa_pool *pool, void *items, size_t *capacity,
                                                    size_t wanted, size_t item_size);

#define HPA_RESERVE(pool, vec, wanted)                                                             \
    ((wanted) > (vec).capacity                                                                     \
         ? (void)((vec).items = hpa_vec_grow(pool, (vec).items, &(vec).capacity, wanted,           \
                                             sizeof *(vec).items))                                 \
         : (void)0)

/* The value is computed after the array has grown, so it must not push to the same array. */
#define HPA_PUSH(pool, vec, ...)                                                                   \
    (HPA_RESERVE(pool, vec, (vec).count + 1), (vec).items[(vec).count] = (__VA_ARGS__),            \
     (void)(vec).count++)

#define HPA_LAST(vec) ((vec).items[(vec).count - 1])

/* NOLINTBEGIN(bugprone-macro-parentheses): `item` is a declarator. */
#define HPA_EACH(item, vec)                                                                        \
    for (__typeof__(&*(vec).items) item = (vec).items; item && item < (vec).items + (vec).count;   \
         item++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Every comparison must be a total order: qsort is not stable, and output must not vary. */
void hpa_sort(void *items, size_t count, size_t item_size,
              int (*compare)(const void *, const void *));
#define HPA_SORT(vec, compare) hpa_sort((vec).items, (vec).count, sizeof *(vec).items, compare)

typedef HPA_VEC(uint32_t) hpa_ids;
typedef HPA_VEC(hpa_ids) hpa_id_lists;
typedef HPA_VEC(uint64_t) hpa_numbers;
typedef HPA_VEC(const char *) hpa_strings;

/* An id with the value that it is sorted by: largest first, then lowest id. */
typedef struct {
    uint64_t value;
    uint32_t id;
} hpa_ranked;
typedef HPA_VEC(hpa_ranked) hpa_ranking;

int hpa_by_rank(const void *left, const void *right);

/* The indexes of the values that are not 0, largest first. */
hpa_ranking hpa_rank(hpa_pool *pool, const uint64_t *values, size_t count);
