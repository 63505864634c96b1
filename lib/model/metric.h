/* What a profile can measure. A metric is the number of a column. The well-known ones have the
 * same number in every profile; further ones, such as pprof's other sample types, are numbered by
 * the profile that has them, and described by hpa_metric_of. */
#pragma once

#include "base/text.h"

typedef enum {
    HPA_PEAK_BYTES,
    HPA_PEAK_BLOCKS,
    HPA_END_BYTES,
    HPA_END_BLOCKS,
    HPA_LAST_BYTES,
    HPA_TOTAL_BYTES,
    HPA_TOTAL_BLOCKS,
    HPA_MAX_BYTES,
    HPA_MAX_BLOCKS,
    HPA_LIFETIME,
    HPA_READ_BYTES,
    HPA_WRITE_BYTES,
    HPA_TEMPORARY_BLOCKS,
    HPA_FREED_BYTES,
    HPA_FREED_BLOCKS,
    HPA_SURVIVING_BYTES,
    HPA_SURVIVING_BLOCKS,
    HPA_STORED_METRICS,
    HPA_SPACETIME = HPA_STORED_METRICS, /* computed from the timeline */
    HPA_METRICS,                        /* the well-known ones end here */
    HPA_COLUMNS = HPA_METRICS + 12,
    HPA_NO_METRIC = HPA_COLUMNS
} hpa_metric;

#define HPA_BIT(index) (1U << (index))
_Static_assert(HPA_NO_METRIC < 32, "a set of metrics is a 32-bit word");

/* A column's unit. The numbers of these three enumerations are stored in hpz files. */
typedef enum {
    HPA_IN_BYTES,
    HPA_IN_BLOCKS,
    HPA_IN_TIME,
    HPA_IN_BYTE_TIME,
    HPA_DIMENSIONS
} hpa_dimension;

/* What a column counts. */
typedef enum {
    HPA_QUANTITY_OTHER,
    HPA_QUANTITY_LIVE,
    HPA_QUANTITY_ALLOCATED,
    HPA_QUANTITY_FREED,
    HPA_QUANTITY_ACCESSED,
    HPA_QUANTITIES
} hpa_quantity;

/* The moment at which a column was taken. */
typedef enum {
    HPA_WHEN_THROUGHOUT,
    HPA_WHEN_PEAK,
    HPA_WHEN_END,
    HPA_WHEN_OWN_MAXIMUM, /* a different one for each record */
    HPA_WHENS
} hpa_when;

typedef struct {
    const char *name;
    const char *title;  /* heads a figure or a column */
    const char *phrase; /* follows "bytes" or "blocks" in a sentence */
    hpa_dimension dimension;
    bool adds_up;
    hpa_metric blocks; /* the count that goes with these bytes */
    hpa_quantity quantity;
    hpa_when when;
} hpa_metric_info;

extern const hpa_metric_info hpa_metric_table[HPA_METRICS];

/* HPA_NO_METRIC unless the name is well known. */
hpa_metric hpa_find_metric(hpa_text name);

/* Fails for an unknown name, and lists the known ones. */
hpa_metric hpa_metric_named(hpa_pool *pool, hpa_text name);

/* The names of a set of well-known metrics, separated by commas. */
const char *hpa_metric_names(hpa_pool *pool, uint32_t set);
