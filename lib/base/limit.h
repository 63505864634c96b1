/* The limits on input. They keep a damaged or hostile file from taking all time or memory. */
#pragma once

#include "base/text.h"

typedef enum {
    HPA_LIMIT_LINE,
    HPA_LIMIT_DEPTH,
    HPA_LIMIT_NESTING,
    HPA_LIMIT_COUNT,
    HPA_LIMIT_FRAMES,
    HPA_LIMIT_DECOMPRESSED,
    HPA_LIMIT_KINDS
} hpa_limit;

typedef struct {
    const char *name, *what;
    uint64_t standard, highest;
} hpa_limit_info;

extern const hpa_limit_info hpa_limit_table[HPA_LIMIT_KINDS];

/* 0 stands for the standard value. */
typedef struct {
    uint64_t values[HPA_LIMIT_KINDS];
} hpa_limits;

static inline uint64_t hpa_limit_value(const hpa_limits *limits, hpa_limit limit)
{
    return limits->values[limit] ? limits->values[limit] : hpa_limit_table[limit].standard;
}

noreturn void hpa_fail_for_limit(hpa_pool *pool, const hpa_limits *limits, hpa_limit limit);

static inline void hpa_check_limit(hpa_pool *pool, const hpa_limits *limits, hpa_limit limit,
                                   uint64_t amount)
{
    if (amount > hpa_limit_value(limits, limit))
        hpa_fail_for_limit(pool, limits, limit);
}
