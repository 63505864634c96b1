/* What is known of each return address: its unwind rule, and its key. All threads share one cache.
 */
#pragma once

#include "unwind_rule.h"

#include <stdatomic.h>
#include <string.h>

typedef struct {
    unwind_rule rule;
    /* A hash of the module and the offset in it, so it is the same wherever the module is loaded.
     * It is 0 for the recorder's own frames. */
    uint64_t key;
} frame_info;

/* Threads read and write an entry without a lock. `check` is the exclusive or of the other words,
 * the address and the generation, so an entry that is half written or out of date matches nothing.
 */
typedef struct {
    _Atomic uint64_t check, words[3];
} frame_entry;

enum { FRAME_SET_BITS = 13 };
SHARED frame_entry frame_cache[1 << FRAME_SET_BITS][2];

/* It changes when a module is unloaded, since another may take its addresses. */
SHARED _Atomic uint64_t frame_generation;

/* The return addresses of a module are evenly spread, so their low bits serve as a hash. */
ALWAYS_INLINE frame_entry *frame_set(uintptr_t address)
{
    return frame_cache[address % (1 << FRAME_SET_BITS)];
}

ALWAYS_INLINE bool read_entry(frame_entry *entry, uint64_t wanted, frame_info *info)
{
    uint64_t words[] = {LOAD(entry->words[0]), LOAD(entry->words[1]), LOAD(entry->words[2])};
    *info = (frame_info){{(int32_t)words[0], (int32_t)(words[0] >> 32), (int32_t)words[1],
                          (uint32_t)(words[1] >> 32)},
                         words[2]};
    return (LOAD(entry->check) ^ words[0] ^ words[1] ^ words[2]) == wanted;
}

/* Also tells the collector what the key stands for. */
SLOW_PATH frame_info learn_frame(uintptr_t address, uint64_t generation);

ALWAYS_INLINE frame_info frame_at(uintptr_t address, uint64_t generation)
{
    frame_entry *set = frame_set(address);
    frame_info info;
    if (LIKELY(read_entry(&set[0], address ^ generation, &info))
        || LIKELY(read_entry(&set[1], address ^ generation, &info)))
        return info;
    return learn_frame(address, generation);
}

/* For each block that the dynamic loader frees. It frees a module's link map when it unloads the
 * module, before it lets another be loaded. Unlike a hook on dlclose, this also sees the modules
 * that the C library unloads by itself, such as iconv's. */
SLOW_PATH void note_free_by_loader(const void *block);
