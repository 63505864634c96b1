/*
 * Memory and failure. Everything that a call allocates or opens belongs to a pool, so any
 * function can give up with hpa_fail: control returns to hpa_run, which frees the pool.
 */
#pragma once

#include <hpanalyze/hpanalyze.h>
#include <stdnoreturn.h>

#define HPA_PRINTF(position) __attribute__((format(printf, position, (position) + 1)))
#define HPA_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define HPA_MIN(a, b) ((a) < (b) ? (a) : (b))
#define HPA_MAX(a, b) ((a) > (b) ? (a) : (b))
#define HPA_ORDER(a, b) (((a) > (b)) - ((a) < (b)))
#define HPA_NONE UINT32_MAX

typedef struct hpa_pool hpa_pool;
typedef void hpa_task(hpa_pool *pool, void *argument);

/* Runs `task` with a new pool, and frees the pool however the task ends. */
bool hpa_run(hpa_task *task, void *argument, hpa_error *error);

/* Catches a failure, which hpa_failure then describes. For callbacks from other libraries,
 * which must not be jumped over, and for adding to a message. */
bool hpa_attempt(hpa_pool *pool, hpa_task *task, void *argument);
hpa_error *hpa_failure(hpa_pool *pool);

HPA_PRINTF(3) noreturn void hpa_fail(hpa_pool *pool, hpa_status status, const char *format, ...);
noreturn void hpa_fail_again(hpa_pool *pool);
noreturn void hpa_fail_for_memory(hpa_pool *pool);

/* A pool that ends with its parent, or sooner. */
hpa_pool *hpa_pool_new(hpa_pool *parent);
void hpa_pool_free(hpa_pool *pool);

/* Lets a pool outlive hpa_run. A later hpa_run may use it. */
void hpa_pool_detach(hpa_pool *pool);

/* Zeroed memory that lasts as long as the pool. */
__attribute__((returns_nonnull)) void *hpa_alloc(hpa_pool *pool, size_t count, size_t size);
#define HPA_NEW(pool, type, count) ((type *)hpa_alloc(pool, count, sizeof(type)))

/* Memory that can be resized or given back early. It is not zeroed. */
__attribute__((returns_nonnull)) void *hpa_resize(hpa_pool *pool, void *memory, size_t count,
                                                  size_t size);
void hpa_release(void *memory);

/* Calls `close` when the pool ends, latest first. A NULL resource is a failed allocation. */
void *hpa_own(hpa_pool *pool, void *resource, void (*close)(void *));

/* Arithmetic on figures from a file: a result that does not fit is bad input. */
noreturn void hpa_fail_for_overflow(hpa_pool *pool);

static inline uint64_t hpa_add(hpa_pool *pool, uint64_t a, uint64_t b)
{
    uint64_t sum;
    if (__builtin_add_overflow(a, b, &sum))
        hpa_fail_for_overflow(pool);
    return sum;
}

static inline uint64_t hpa_multiply(hpa_pool *pool, uint64_t a, uint64_t b)
{
    uint64_t product;
    if (__builtin_mul_overflow(a, b, &product))
        hpa_fail_for_overflow(pool);
    return product;
}
