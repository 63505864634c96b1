/*
 * Chooses the blocks that --sample records. The gaps between samples, in bytes, are exponential, so
 * a block of s bytes is chosen with the chance 1 - exp(-s / period), whatever came before it.
 */
#pragma once

#include "basics.h"

#include <stdatomic.h>

/* 0 when every block is recorded. */
SHARED uint64_t sample_period;

SHARED PER_THREAD uint64_t bytes_until_sample;

SLOW_PATH bool reach_sample(size_t size);

/* A block of 0 bytes counts as one byte, so that it too has a chance. */
ALWAYS_INLINE bool is_chosen(size_t size)
{
    size += !size;
    if (UNLIKELY(bytes_until_sample <= size))
        return reach_sample(size);
    bytes_until_sample -= size;
    return false;
}

/* For the child after a fork, which would otherwise repeat its parent's choices. */
void reseed_sampler(void);

/* The addresses of the live samples, which keep nearly all frees out of the ring. */
enum { SAMPLE_BUCKET_BITS = 14 };
SHARED _Atomic uint16_t samples_in_bucket[1 << SAMPLE_BUCKET_BITS];

void remember_sample(uintptr_t address);
SLOW_PATH bool forget_sample(uintptr_t address);

ALWAYS_INLINE bool may_be_sample(uintptr_t address)
{
    return LOAD(samples_in_bucket[place_of(address, SAMPLE_BUCKET_BITS)]);
}
