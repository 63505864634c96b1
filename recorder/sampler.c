#include "sampler.h"

#include "ring.h"

#include <sys/auxv.h>

uint64_t sample_period;
PER_THREAD uint64_t bytes_until_sample;
static _Atomic uint64_t draws;

/* -ln(u) for a random u between 0 and 1. The program may not have libm, and may trap or test the
 * floating-point flags, so this takes the binary logarithm bit by bit, in 1/2^24. */
static uint64_t random_exponential(void)
{
    enum { FRACTION_BITS = 24, LN_2 = 11629080 };
    uint64_t seed = hash_bytes(this_image->number, (const void *)getauxval(AT_RANDOM), 16);
    uint64_t random = scramble(seed + atomic_fetch_add(&draws, GOLDEN_RATIO)) | 1;
    int zeros = __builtin_clzll(random);
    uint64_t mantissa = random << zeros >> 32; /* from 1 to 2, in 1/2^31 */
    uint64_t logarithm = (uint64_t)(zeros + 1) << FRACTION_BITS;
    for (int bit = FRACTION_BITS - 1; bit >= 0; bit--) {
        mantissa = mantissa * mantissa >> 31;
        uint64_t carry = mantissa >> 32;
        mantissa >>= carry;
        logarithm -= carry << bit;
    }
    return logarithm * LN_2 >> FRACTION_BITS;
}

static uint64_t random_gap(void)
{
    __extension__ typedef unsigned __int128 wide;
    return (uint64_t)((wide)random_exponential() * sample_period >> 24) + 1;
}

bool reach_sample(size_t size)
{
    /* A thread starts without a gap. */
    uint64_t gap = bytes_until_sample ? bytes_until_sample : random_gap();
    bytes_until_sample = gap <= size ? random_gap() : gap - size;
    return gap <= size;
}

void reseed_sampler(void)
{
    bytes_until_sample = 0;
}

enum { BUCKET_PLACES = 4 };
_Atomic uint16_t samples_in_bucket[1 << SAMPLE_BUCKET_BITS];
static _Atomic uintptr_t samples[1 << SAMPLE_BUCKET_BITS][BUCKET_PLACES];

/* Set for good in the count of a bucket that had no place for a sample. All its frees are sent. */
enum { OVERFLOWED = 0x8000 };

void remember_sample(uintptr_t address)
{
    size_t bucket = place_of(address, SAMPLE_BUCKET_BITS);
    for (size_t i = 0; i < BUCKET_PLACES; i++) {
        uintptr_t empty = 0;
        if (atomic_compare_exchange_strong(&samples[bucket][i], &empty, address)) {
            atomic_fetch_add(&samples_in_bucket[bucket], 1);
            return;
        }
    }
    atomic_fetch_or(&samples_in_bucket[bucket], OVERFLOWED);
}

/* Returns whether the block may have been a sample. */
bool forget_sample(uintptr_t address)
{
    size_t bucket = place_of(address, SAMPLE_BUCKET_BITS);
    for (size_t i = 0; i < BUCKET_PLACES; i++)
        if (LOAD(samples[bucket][i]) == address) {
            STORE(samples[bucket][i], 0);
            atomic_fetch_sub(&samples_in_bucket[bucket], 1);
            return true;
        }
    return LOAD(samples_in_bucket[bucket]) & OVERFLOWED;
}
