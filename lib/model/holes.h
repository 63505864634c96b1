/*
 * Remembers whose freed blocks lay in each page of one process. A page keeps one stack, chosen by a
 * majority vote of the bytes freed there. It takes 4 KiB for each 2 MiB of heap.
 */
#pragma once

#include "base/hash.h"

enum { HPA_TRACT_BYTES = 2 << 20, HPA_RECENT_TRACTS = 256 };

/* A weighted majority vote that needs no memory of the losers. A zeroed one has no winner. */
typedef struct {
    uint32_t winner_plus_one, lead;
} hpa_vote;

/* The lead is capped at `longest_lead`, so that recent votes can overturn old ones. */
static inline void hpa_cast_vote(hpa_vote *vote, uint32_t choice, uint32_t weight,
                                 uint32_t longest_lead)
{
    if (vote->winner_plus_one == choice + 1)
        vote->lead = (uint32_t)HPA_MIN((uint64_t)vote->lead + weight, longest_lead);
    else if (vote->lead > weight)
        vote->lead -= weight;
    else
        *vote = (hpa_vote){choice + 1, weight - vote->lead};
}

typedef struct {
    uint64_t tract;
    hpa_vote *pages;
} hpa_recent_tract;

/* A zeroed one is empty. A tract is an aligned 2 MiB of addresses. */
typedef struct {
    hpa_map index_by_tract;
    HPA_VEC(hpa_vote *) tracts; /* a vote for each page; NULL until one is cast */
    /* Most frees cast a vote, so the tracts are also found without hashing, by their low bits. */
    hpa_recent_tract recent[HPA_RECENT_TRACTS];
} hpa_holes;

void hpa_note_hole(hpa_pool *pool, hpa_holes *holes, uint64_t address, uint64_t size,
                   hpa_stack_id record);

/* The stack whose freed blocks lay in the page of that address, or HPA_NONE. */
hpa_stack_id hpa_hole_maker(const hpa_holes *holes, uint64_t address);

/* Notes that the allocator uses the address's tract. A hole does that too. */
void hpa_note_heap_tract(hpa_pool *pool, hpa_holes *holes, uint64_t address);
bool hpa_is_heap_tract(const hpa_holes *holes, uint64_t address);
