#pragma once

#include <stdint.h>

/* 0 of nothing is 0. */
static inline double hpa_ratio(uint64_t part, uint64_t whole)
{
    return whole ? (double)part / (double)whole : 0;
}
