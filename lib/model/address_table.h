/*
 * The live blocks of a trace by address, for plain_calls.c. A zeroed table is empty.
 *
 * A search in a table with linear probing, such as live_blocks.h, takes an unforeseeable number of
 * steps, and the processor guesses wrong about once for each block. Here an address has one bucket
 * of seven slots, with a one-byte tag for each. All tags are compared at once, as one word, so
 * nearly every search takes a single step. The tags lie apart from the slots, so that they stay in
 * the cache.
 */
#pragma once

#include "base/text.h"

enum { HPA_BUCKET_SLOTS = 7 };

typedef struct {
    uint64_t address;
    uint32_t kind, size;
} hpa_addressed_block;

typedef struct {
    /* One word for each bucket. Byte N is 0 if slot N is vacant, and otherwise has its top bit set.
     * The last byte counts the blocks that found the bucket full and lie in a later one. Once that
     * count is 255, it stays so. */
    uint64_t *tags;
    /* The first slots of all buckets, then the second ones, and so on. The last are seldom used. */
    hpa_addressed_block *slots;
    size_t count, mask;
} hpa_address_table;

#define HPA_LOW_TAG_BITS UINT64_C(0x01010101010101)
#define HPA_TOP_TAG_BITS (HPA_LOW_TAG_BITS << 7)
#define HPA_ONE_OVERFLOW (UINT64_C(1) << 56)

/* The low bits choose the bucket, and the top ones are the tag. */
static inline uint64_t hpa_hash_of_address(uint64_t address)
{
    const uint64_t odd = UINT64_C(0x9E3779B97F4A7C15);
    uint64_t hash = address * odd;
    hash = (hash ^ hash >> 32) * odd;
    return hash ^ hash >> 32;
}

static inline uint64_t hpa_tag_of_hash(uint64_t hash)
{
    return hash >> 56 | 0x80;
}

/* The top bit of each byte whose slot may hold the block. A slot with this tag gives a zero byte,
 * and subtracting 1 sets that byte's top bit. */
static inline uint64_t hpa_matching_tags(uint64_t tags, uint64_t hash)
{
    uint64_t differences = tags ^ hpa_tag_of_hash(hash) * HPA_LOW_TAG_BITS;
    return (differences - HPA_LOW_TAG_BITS) & ~differences & HPA_TOP_TAG_BITS;
}

/* The slot for the first of a set of top bits. */
static inline hpa_addressed_block *hpa_slot_of_tag(const hpa_address_table *table, size_t bucket,
                                                   uint64_t bits)
{
    return &table->slots[(size_t)__builtin_ctzll(bits) / 8 * (table->mask + 1) + bucket];
}

/* Makes room for so many more blocks. The functions below need that, and do not check it. */
void hpa_reserve_addresses(hpa_pool *pool, hpa_address_table *table, size_t more);

/* Asks for the slot that has the block, or else for the one that would get it. Unless this is
 * inlined early, GCC finds that it has no effect, and drops the calls. */
__attribute__((always_inline)) static inline void
hpa_prefetch_address(const hpa_address_table *table, uint64_t hash)
{
    uint64_t tags = table->tags[hash & table->mask], matches = hpa_matching_tags(tags, hash);
    uint64_t vacant = (~tags & HPA_TOP_TAG_BITS) | HPA_ONE_OVERFLOW >> 1; /* or the last slot */
    uint64_t wanted = matches | (vacant & (0 - (uint64_t)!matches));
    __builtin_prefetch(hpa_slot_of_tag(table, hash & table->mask, wanted), 1);
}

static inline void hpa_count_overflow(uint64_t *tags, uint64_t step)
{
    if (*tags / HPA_ONE_OVERFLOW != UINT8_MAX)
        *tags += step;
}

/* Removes the block at an address, and returns it. It is valid until the next is added. NULL if
 * there is none. */
static inline const hpa_addressed_block *hpa_take_address(hpa_address_table *table,
                                                          uint64_t address, uint64_t hash)
{
    for (size_t step = 0; step <= table->mask; step++) {
        size_t bucket = (hash + step) & table->mask;
        uint64_t tags = table->tags[bucket];
        for (uint64_t matches = hpa_matching_tags(tags, hash); matches; matches &= matches - 1) {
            const hpa_addressed_block *block = hpa_slot_of_tag(table, bucket, matches);
            if (block->address != address)
                continue;
            table->tags[bucket] = tags & ~(((matches & (0 - matches)) >> 7) * UINT8_MAX);
            table->count--;
            while (step--)
                hpa_count_overflow(&table->tags[(hash + step) & table->mask], 0 - HPA_ONE_OVERFLOW);
            return block;
        }
        if (tags < HPA_ONE_OVERFLOW)
            break;
    }
    return NULL;
}

/* The table must not have the block's address. */
static inline void hpa_add_address(hpa_address_table *table, hpa_addressed_block block,
                                   uint64_t hash)
{
    size_t bucket = hash & table->mask;
    for (; !(~table->tags[bucket] & HPA_TOP_TAG_BITS); bucket = (bucket + 1) & table->mask)
        hpa_count_overflow(&table->tags[bucket], HPA_ONE_OVERFLOW);
    uint64_t vacant = ~table->tags[bucket] & HPA_TOP_TAG_BITS;
    table->tags[bucket] |= ((vacant & (0 - vacant)) >> 7) * hpa_tag_of_hash(hash);
    *hpa_slot_of_tag(table, bucket, vacant) = block;
    table->count++;
}
