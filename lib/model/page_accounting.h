/* Makes a survey by laying a process's live blocks over its resident pages. */
#pragma once

#include "model/holes.h"
#include "model/placed_blocks.h"

/* What a page is, unless a live block lies in it. */
typedef enum {
    HPA_PAGES_OF_HEAP,
    HPA_PAGES_OF_MAPPING, /* the program's own, made by the stack `owner` */
    HPA_PAGES_OF_HOLDER,  /* `owner` is an index into the survey's holders */
    HPA_PAGES_UNCLAIMED,  /* the heap's, if a block ever lay near; otherwise a holder's */
    HPA_PAGES_UNTOLD,     /* a holder's, and so are the bytes beside a live block */
    HPA_PAGES_UNKNOWN     /* they may not be resident, so they do not count */
} hpa_page_use;

typedef struct {
    uint64_t start, end;
    hpa_page_use use;
    uint32_t owner;
    uint64_t arena_end; /* in the last heap of one of glibc's thread arenas: where that ends */
} hpa_page_run;
typedef HPA_VEC(hpa_page_run) hpa_page_runs;

typedef struct {
    /* What is known without the blocks. Its holders get the bytes of their runs added. */
    hpa_survey survey;
    hpa_page_runs runs; /* the resident pages, by address */
    uint64_t page_bytes;
    hpa_placed_blocks cached; /* freed blocks that the allocator treats as in use, by address */
} hpa_residency;

/* For a profile that has addresses, and does not say which pages are resident. */
hpa_residency hpa_unknown_residency(hpa_pool *pool);

/* The survey belongs to `pool`, which also owns `blocks`. They get sorted. `holes` belongs to
 * `holes_pool`, and learns where the live blocks lie. */
hpa_survey hpa_account_for_pages(hpa_pool *pool, const hpa_residency *residency,
                                 hpa_placed_blocks *blocks, hpa_pool *holes_pool, hpa_holes *holes);

/* The pages that the blocks of a dump touch. The blocks are used up. */
hpa_survey hpa_survey_of_dump(hpa_pool *pool, hpa_placed_blocks *blocks);
