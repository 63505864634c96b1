#include "model/holes.h"

enum { PAGE_BYTES = 4096, PAGES_PER_TRACT = HPA_TRACT_BYTES / PAGE_BYTES };

/* Scattered addresses in a damaged trace must not use up the memory. This covers 64 GiB of heap. */
enum { MOST_TRACTS = 1 << 15, MOST_TRACTS_PER_BLOCK = 1024 };

/* HPA_NONE if there is no room for it. */
static uint32_t tract_at(hpa_pool *pool, hpa_holes *holes, uint64_t address)
{
    uint32_t index = hpa_map_get(&holes->index_by_tract, address / HPA_TRACT_BYTES);
    if (index != HPA_NONE || holes->tracts.count == MOST_TRACTS)
        return index;
    HPA_PUSH(pool, holes->tracts, NULL);
    return hpa_map_put(pool, &holes->index_by_tract, address / HPA_TRACT_BYTES,
                       (uint32_t)holes->tracts.count - 1);
}

/* NULL if there is no room for the tract. */
static hpa_vote *votes_of_tract(hpa_pool *pool, hpa_holes *holes, uint64_t address)
{
    uint32_t index = tract_at(pool, holes, address);
    if (index == HPA_NONE)
        return NULL;
    hpa_vote **pages = &holes->tracts.items[index];
    if (!*pages)
        *pages = HPA_NEW(pool, hpa_vote, PAGES_PER_TRACT);
    return *pages;
}

static inline void vote_at(hpa_pool *pool, hpa_holes *holes, uint64_t address, uint64_t bytes,
                           hpa_stack_id record)
{
    uint64_t tract = address / HPA_TRACT_BYTES;
    hpa_recent_tract *recent = &holes->recent[tract % HPA_RECENT_TRACTS];
    if (recent->tract != tract || !recent->pages) {
        recent->pages = votes_of_tract(pool, holes, address);
        recent->tract = tract;
    }
    if (recent->pages)
        hpa_cast_vote(&recent->pages[address / PAGE_BYTES % PAGES_PER_TRACT], record,
                      (uint32_t)bytes, PAGE_BYTES);
}

/* A block's neighbours can only share its first and its last page. */
void hpa_note_hole(hpa_pool *pool, hpa_holes *holes, uint64_t address, uint64_t size,
                   hpa_stack_id record)
{
    uint64_t in_first = HPA_MIN(size, PAGE_BYTES - address % PAGE_BYTES), last = address + size - 1;
    vote_at(pool, holes, address, in_first, record);
    if (in_first == size)
        return;
    vote_at(pool, holes, last, last % PAGE_BYTES + 1, record);
    for (uint64_t i = 1; i <= HPA_MIN(size / HPA_TRACT_BYTES, MOST_TRACTS_PER_BLOCK); i++)
        tract_at(pool, holes, address + i * HPA_TRACT_BYTES - 1);
}

hpa_stack_id hpa_hole_maker(const hpa_holes *holes, uint64_t address)
{
    uint32_t index = hpa_map_get(&holes->index_by_tract, address / HPA_TRACT_BYTES);
    const hpa_vote *pages = index == HPA_NONE ? NULL : holes->tracts.items[index];
    return pages ? pages[address / PAGE_BYTES % PAGES_PER_TRACT].winner_plus_one - 1 : HPA_NONE;
}

void hpa_note_heap_tract(hpa_pool *pool, hpa_holes *holes, uint64_t address)
{
    tract_at(pool, holes, address);
}

bool hpa_is_heap_tract(const hpa_holes *holes, uint64_t address)
{
    return hpa_map_get(&holes->index_by_tract, address / HPA_TRACT_BYTES) != HPA_NONE;
}
