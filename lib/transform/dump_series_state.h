/* The dumps of a series, as dump_series.c stores them. Only dump_order.c and dump_timeline.c also
 * use this. */
#pragma once

#include "model/profile.h"

typedef struct hpa_dump_series hpa_dump_series;

enum { LIVE_BYTES, LIVE_BLOCKS, ALLOCATED_BYTES, ALLOCATED_BLOCKS, FIGURES };
static const hpa_metric METRIC_OF_FIGURE[FIGURES] = {HPA_END_BYTES, HPA_END_BLOCKS, HPA_TOTAL_BYTES,
                                                     HPA_TOTAL_BLOCKS};

/* What the dumps can be ordered by, the best first. */
typedef enum { BY_PROFILER_CLOCK, BY_UNIX_TIME, BY_SEQUENCE, BY_ALLOCATED, ORDERS } dump_order;

typedef struct {
    const char *name;
    size_t position; /* as given */
    uint64_t keys[ORDERS], key;
    uint64_t totals[FIGURES];
    uint64_t pid, address_space; /* 0 is unknown */
    uint32_t added;              /* how many dumps were added before it */
    hpa_buffer records;          /* varints: a record of the series, then its figures */
} stored_dump;

struct hpa_dump_series {
    hpa_pool *pool;
    hpa_profile *profile;
    HPA_VEC(stored_dump) dumps;
    uint32_t orders, figures; /* the sets of those that every dump has */
};

typedef uint64_t record_figures[FIGURES];

/* Fills in the dump's figures for each record of the series. */
void hpa_unpack_dump(const hpa_dump_series *series, const stored_dump *dump,
                     record_figures *figures);

/* Returns what the dumps were sorted by, or ORDERS if only their names or the given order decide.
 */
dump_order hpa_sort_dumps(hpa_dump_series *series);

/* Fails if the sorted dumps show that they are of more than one process. */
void hpa_require_one_process(const hpa_dump_series *series);
