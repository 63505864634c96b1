/* A survey splits the resident set of one process at one moment into parts, and sums them by stack.
 */
#pragma once

#include "base/text.h"

/* The numbers are stored in hpz files. */
typedef enum {
    HPA_ALLOCATOR_UNKNOWN,
    HPA_ALLOCATOR_GLIBC,
    HPA_ALLOCATOR_JEMALLOC,
    HPA_ALLOCATOR_TCMALLOC,
    HPA_ALLOCATOR_MIMALLOC,
    HPA_ALLOCATORS
} hpa_allocator;

extern const char *const hpa_allocator_names[HPA_ALLOCATORS];

/* What a survey knows of one stack. hpz files store the figures in this order. */
typedef enum {
    HPA_SURVEYED_LIVE,
    HPA_SURVEYED_OVERHEAD,
    HPA_SURVEYED_PINNED,
    HPA_SURVEYED_MAPPED,
    HPA_SURVEYED_HEAP, /* the bytes of its live blocks, resident or not */
    HPA_SURVEYED_BLOCKS,
    HPA_SURVEYED_PINNING,   /* its live bytes in the pages that it pins */
    HPA_SURVEYED_UNTOUCHED, /* the bytes of its large blocks that are not resident */
    HPA_SURVEYED_HOLES,     /* the pinned bytes where its freed blocks lay */
    HPA_SURVEYED_FIGURES
} hpa_surveyed;

/* The figure that holds a stack's share of a part. HPA_SURVEYED_FIGURES if no stack has one. */
hpa_surveyed hpa_figure_of_rss_part(hpa_rss_part part);

typedef struct {
    uint64_t record;
    uint64_t figures[HPA_SURVEYED_FIGURES];
    uint64_t between; /* the record whose freed blocks left most of what it pins, or HPA_NONE */
} hpa_survey_row;

/* A thread, a file, or a reason why memory is "other". */
typedef struct {
    hpa_rss_part part;
    const char *name;
    uint64_t bytes, threads;
} hpa_survey_holder;
typedef HPA_VEC(hpa_survey_holder) hpa_survey_holders;

/* The name of the one holder of untold pages that is known to have no live block. */
#define HPA_HUGE_PAGES_HOLDER "unused bytes in huge pages, which are resident as a whole"

enum { HPA_MOST_MAP_CELLS = 1024, HPA_FULL_CELL = 255 };

typedef struct {
    uint64_t time;
    uint64_t process; /* its id, or 0 */
    const char *program;
    hpa_allocator allocator;
    bool is_at_exit, is_lower_bound, is_partial; /* as in the public hpa_rss_survey */

    uint64_t parts[HPA_RSS_PARTS];
    uint64_t heap;
    uint64_t untold;     /* of `other`: heap pages whose parts could not be told */
    uint64_t arena_ends; /* of `free`: what lies past the last block of a thread's arena */
    uint64_t kernel_rss, recorder;
    uint64_t highest_rss; /* the kernel's high-water mark so far; 0 unless the run has one image */

    hpa_text rows; /* packed by hpa_write_survey_row */
    hpa_survey_holders holders;
    hpa_text cells; /* as in hpa_page_map */
    uint64_t cell_bytes;
} hpa_survey;
typedef HPA_VEC(hpa_survey) hpa_surveys; /* by time; those of several processes are mixed */

typedef struct {
    hpa_buffer packed;
    uint64_t record;
} hpa_survey_row_writer;

/* A row is packed as varints: the step from the record before, the figures, and `between` plus 1.
 */
void hpa_write_survey_row(hpa_pool *pool, hpa_survey_row_writer *writer, const hpa_survey_row *row);

/* Start with a survey's `rows` in `rest`, and a zeroed `row`. */
bool hpa_next_survey_row(hpa_text *rest, hpa_survey_row *row);

uint64_t hpa_survey_total(const hpa_survey *survey);

/* The resident bytes that belong to no live block. */
static inline uint64_t hpa_survey_gap(const hpa_survey *survey)
{
    return hpa_survey_total(survey) - survey->parts[HPA_RSS_LIVE];
}

/* The first with the widest gap, or NULL if there is none. */
const hpa_survey *hpa_widest_survey(const hpa_surveys *surveys);

/* The copy points only into `pool`. */
hpa_survey hpa_copied_survey(hpa_pool *pool, const hpa_survey *survey);

/* What is wrong with the surveys of a profile that has so many records, or NULL. */
const char *hpa_fault_in_surveys(hpa_pool *pool, const hpa_surveys *surveys, size_t records);
