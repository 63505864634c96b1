#include "base/hash.h"

/* Inlined, since most keys are so short that a call costs as much as their hash. */
#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t hpa_hash(const void *data, size_t length)
{
    return XXH3_64bits(data, length);
}

hpa_digest hpa_digest_of(hpa_text text)
{
    XXH128_hash_t hash = XXH3_128bits(text.data, text.length);
    return (hpa_digest){hash.low64, hash.high64};
}

/* Returns twice as many empty slots once a table is half full, and NULL until then. */
static void *larger_slots(hpa_pool *pool, size_t count, size_t *mask, size_t slot_size)
{
    if (count * 2 < *mask)
        return NULL;
    size_t capacity = *mask ? (*mask + 1) * 2 : 16;
    void *slots = hpa_resize(pool, NULL, capacity, slot_size);
    *mask = capacity - 1;
    return memset(slots, 0, capacity * slot_size);
}

static void place_in_index(hpa_index *index, struct hpa_index_slot slot)
{
    size_t position = slot.hash;
    while (index->slots[position & index->mask].id_plus_one)
        position++;
    index->slots[position & index->mask] = slot;
}

void hpa_index_add(hpa_pool *pool, hpa_index *index, uint64_t hash, uint32_t id)
{
    hpa_index old = *index;
    struct hpa_index_slot *slots = larger_slots(pool, index->count, &index->mask, sizeof *slots);
    if (slots) {
        index->slots = slots;
        for (size_t i = 0; old.slots && i <= old.mask; i++)
            if (old.slots[i].id_plus_one)
                place_in_index(index, old.slots[i]);
        hpa_release(old.slots);
    }
    place_in_index(index, (struct hpa_index_slot){(uint32_t)hash, id + 1});
    index->count++;
}

static uint32_t find_key(const hpa_interner *interner, hpa_text key, uint64_t hash)
{
    hpa_probe probe = hpa_index_probe(&interner->index, hash);
    for (uint32_t id; (id = hpa_probe_next(&probe)) != HPA_NONE;) {
        hpa_text known = interner->keys.items[id];
        if (known.length == key.length
            && (!key.length || memcmp(known.data, key.data, key.length) == 0))
            return id;
    }
    return HPA_NONE;
}

uint32_t hpa_interner_find(const hpa_interner *interner, hpa_text key)
{
    return find_key(interner, key, hpa_hash(key.data, key.length));
}

uint32_t hpa_intern(hpa_pool *pool, hpa_interner *interner, hpa_text key)
{
    uint64_t hash = hpa_hash(key.data, key.length);
    uint32_t id = find_key(interner, key, hash);
    if (id != HPA_NONE)
        return id;
    id = (uint32_t)interner->keys.count;
    HPA_PUSH(pool, interner->keys, (hpa_text){key.length ? hpa_copy(pool, key) : "", key.length});
    hpa_index_add(pool, &interner->index, hash, id);
    return id;
}

void hpa_digest_map_add(hpa_pool *pool, hpa_digest_map *map, hpa_digest key, uint32_t value)
{
    hpa_digest_map old = *map;
    struct hpa_digest_slot *slots = larger_slots(pool, map->count, &map->mask, sizeof *slots);
    if (slots) {
        map->slots = slots;
        for (size_t i = 0; old.slots && i <= old.mask; i++)
            if (old.slots[i].value_plus_one)
                *hpa_digest_slot_for(map, old.slots[i].key) = old.slots[i];
        hpa_release(old.slots);
    }
    *hpa_digest_slot_for(map, key) = (struct hpa_digest_slot){key, value + 1};
    map->count++;
}

static size_t home_of(const hpa_map *map, uint64_t key)
{
    key = (key ^ key >> 32) * 0x9E3779B97F4A7C15U;
    return (size_t)(key ^ key >> 32) & map->mask;
}

static struct hpa_map_slot *slot_for(const hpa_map *map, uint64_t key)
{
    size_t position = home_of(map, key);
    while (map->slots[position].value_plus_one && map->slots[position].key != key)
        position = (position + 1) & map->mask;
    return &map->slots[position];
}

uint32_t hpa_map_get(const hpa_map *map, uint64_t key)
{
    return map->slots ? slot_for(map, key)->value_plus_one - 1 : HPA_NONE;
}

uint32_t hpa_map_put(hpa_pool *pool, hpa_map *map, uint64_t key, uint32_t fresh)
{
    hpa_map old = *map;
    struct hpa_map_slot *slots = larger_slots(pool, map->count, &map->mask, sizeof *slots);
    if (slots) {
        map->slots = slots;
        for (size_t i = 0; old.slots && i <= old.mask; i++)
            if (old.slots[i].value_plus_one)
                *slot_for(map, old.slots[i].key) = old.slots[i];
        hpa_release(old.slots);
    }
    struct hpa_map_slot *slot = slot_for(map, key);
    if (!slot->value_plus_one) {
        *slot = (struct hpa_map_slot){key, fresh + 1};
        map->count++;
    }
    return slot->value_plus_one - 1;
}

uint32_t hpa_map_remove(hpa_map *map, uint64_t key)
{
    uint32_t value = hpa_map_get(map, key);
    if (value == HPA_NONE)
        return value;
    /* Later entries of the run move into the gap, unless that would put them before their home. */
    size_t gap = (size_t)(slot_for(map, key) - map->slots);
    for (size_t at = (gap + 1) & map->mask; map->slots[at].value_plus_one;
         at = (at + 1) & map->mask) {
        size_t displacement = (at - home_of(map, map->slots[at].key)) & map->mask;
        if (displacement >= ((at - gap) & map->mask)) {
            map->slots[gap] = map->slots[at];
            gap = at;
        }
    }
    map->slots[gap].value_plus_one = 0;
    map->count--;
    return value;
}
