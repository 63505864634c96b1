/* What a profile can measure. */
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
    HPA_STORED_METRICS,
    HPA_SPACETIME = HPA_STORED_METRICS, /* computed from the timeline */
    HPA_METRICS,
    HPA_NO_METRIC = HPA_METRICS
} hpa_metric;

#define HPA_BIT(index) (1U << (index))

typedef enum { HPA_IN_BYTES, HPA_IN_BLOCKS, HPA_IN_TIME, HPA_IN_BYTE_TIME } hpa_dimension;

typedef struct {
    const char *name;
    const char *title;  /* heads a figure or a column */
    const char *phrase; /* follows "bytes" or "blocks" in a sentence */
    hpa_dimension dimension;
    bool adds_up;
    hpa_metric blocks; /* the count that goes with these bytes */
    const char *recorded_by;
} hpa_metric_info;

extern const hpa_metric_info hpa_metric_table[HPA_METRICS];

/* HPA_NO_METRIC for an unknown name. */
hpa_metric hpa_find_metric(hpa_text name);

/* Fails for an unknown name, and lists the known ones. */
hpa_metric hpa_metric_named(hpa_pool *pool, hpa_text name);

/* The names of a set of metrics, separated by commas. */
const char *hpa_metric_names(hpa_pool *pool, uint32_t set);
