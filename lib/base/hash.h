/* Hash tables that number their keys from 0 in order of arrival. A zeroed one is empty. */
#pragma once

#include "base/text.h"

uint64_t hpa_hash(const void *data, size_t length);

/* Wide enough to stand for a text that is not kept. */
typedef struct {
    uint64_t low, high;
} hpa_digest;

hpa_digest hpa_digest_of(hpa_text text);

/* ---- Ids by hash, for keys that the caller stores ---- */

typedef struct {
    struct hpa_index_slot {
        uint32_t hash, id_plus_one;
    } * slots;
    size_t count, mask;
} hpa_index;

typedef struct {
    const hpa_index *index;
    uint32_t hash;
    size_t position;
} hpa_probe;

static inline hpa_probe hpa_index_probe(const hpa_index *index, uint64_t hash)
{
    return (hpa_probe){index, (uint32_t)hash, (uint32_t)hash};
}

/* The next id that was added with the probe's hash, or HPA_NONE. */
static inline uint32_t hpa_probe_next(hpa_probe *probe)
{
    while (probe->index->slots) {
        struct hpa_index_slot slot = probe->index->slots[probe->position++ & probe->index->mask];
        if (!slot.id_plus_one)
            break;
        if (slot.hash == probe->hash)
            return slot.id_plus_one - 1;
    }
    return HPA_NONE;
}

void hpa_index_add(hpa_pool *pool, hpa_index *index, uint64_t hash, uint32_t id);

/* ---- Byte strings ---- */

typedef struct {
    hpa_index index;
    HPA_VEC(hpa_text) keys; /* copies, each followed by a NUL and aligned for any id */
} hpa_interner;

/* A key is new when its id equals the count of keys before the call. */
uint32_t hpa_intern(hpa_pool *pool, hpa_interner *interner, hpa_text key);
uint32_t hpa_interner_find(const hpa_interner *interner, hpa_text key);

#define HPA_BYTES_OF(items, count) ((hpa_text){(const char *)(items), (count) * sizeof *(items)})

/* ---- Texts by their digests ---- */

typedef struct {
    struct hpa_digest_slot {
        hpa_digest key;
        uint32_t value_plus_one;
    } * slots;
    size_t count, mask;
} hpa_digest_map;

static inline struct hpa_digest_slot *hpa_digest_slot_for(const hpa_digest_map *map, hpa_digest key)
{
    for (size_t position = key.low;; position++) {
        struct hpa_digest_slot *slot = &map->slots[position & map->mask];
        if ((slot->key.low == key.low && slot->key.high == key.high) || !slot->value_plus_one)
            return slot;
    }
}

/* HPA_NONE if the key is absent. */
static inline uint32_t hpa_digest_map_get(const hpa_digest_map *map, hpa_digest key)
{
    return map->slots ? hpa_digest_slot_for(map, key)->value_plus_one - 1 : HPA_NONE;
}

/* The key must be absent. */
void hpa_digest_map_add(hpa_pool *pool, hpa_digest_map *map, hpa_digest key, uint32_t value);

/* ---- Numbers ---- */

typedef struct {
    struct hpa_map_slot {
        uint64_t key;
        uint32_t value_plus_one;
    } * slots;
    size_t count, mask;
} hpa_map;

static inline uint64_t hpa_pair(uint32_t first, uint32_t second)
{
    return (uint64_t)first << 32 | second;
}

/* HPA_NONE if the key is absent. */
uint32_t hpa_map_get(const hpa_map *map, uint64_t key);
uint32_t hpa_map_remove(hpa_map *map, uint64_t key);

/* The key's value, which becomes `fresh` if it had none. */
uint32_t hpa_map_put(hpa_pool *pool, hpa_map *map, uint64_t key, uint32_t fresh);
