/*
 * What all files of the recorder share. The recorder runs inside somebody else's program, perhaps
 * in a signal handler, a vfork child or a small stack. So it takes no lock, allocates nothing,
 * keeps errno, and makes its system calls through syscall(), which is no cancellation point.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define EXPORT __attribute__((visibility("default")))
/* A variable of another of our files. The compiler then reaches it without a table. */
#define SHARED extern __attribute__((visibility("hidden")))
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define SLOW_PATH __attribute__((noinline, cold))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* The other models of thread-local storage may call malloc. */
#define PER_THREAD _Thread_local __attribute__((tls_model("initial-exec")))

#define LOAD(place) atomic_load_explicit(&(place), memory_order_relaxed)
#define STORE(place, value) atomic_store_explicit(&(place), value, memory_order_relaxed)

#define GOLDEN_RATIO UINT64_C(0x9e3779b97f4a7c15)

/* Every bit of the result depends on every bit of the value, and no two values give the same. */
static inline uint64_t scramble(uint64_t value)
{
    value = (value ^ value >> 32) * GOLDEN_RATIO;
    value = (value ^ value >> 29) * GOLDEN_RATIO;
    return value ^ value >> 32;
}

static inline uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t length)
{
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ hash >> 32 ^ ((const uint8_t *)bytes)[i]) * GOLDEN_RATIO;
    return scramble(hash + length);
}

/* One of 2^bits places for a value. */
static inline size_t place_of(uint64_t value, int bits)
{
    return value * GOLDEN_RATIO >> (64 - bits);
}

typedef struct {
    uintptr_t start, size;
} address_range;

static inline bool is_within(address_range range, uintptr_t address)
{
    return address - range.start < range.size;
}
